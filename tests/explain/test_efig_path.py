"""The path that the EFIG draws, against the whole graph."""

import rulerec as rr
from rulerec.explain.efig_path import EfigPath


def test_the_path_is_the_rule_of_the_reason_wherever_the_graph_holds_it():
    shop = rr.load_sample("shop")
    personal, paper = rr.WeightedNRR(penalty=80).fit(shop), rr.NRR().fit(shop)
    outcomes = set()
    for user in shop.user_ids[:30]:
        graph = paper.efig(user)
        for item_id in personal.recommend(user, 3)["item_id"]:
            why = personal.explain(user, item_id)
            path = EfigPath.find(why, paper.rule_set(user), paper.max_length)
            pairs = {like: graph.nodes.get(frozenset([like, item_id]), {}) for like in why.named_likes}
            held = [like for like, node in pairs.items() if node.get("frequent")]
            assert path.lacks_reason == (bool(pairs) and not held)
            outcomes.add(path.lacks_reason)
            if held:
                assert path.left == held[:1]
                holders = graph.nodes[frozenset(path.left)]["count"]
                assert path.clause(shop.words).startswith(f"{pairs[held[0]]['count']} of the {holders} who")
    assert outcomes == {True, False}
