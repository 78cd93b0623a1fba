"""Why not, and what would change it: questions about a `Listing`, answered by running its model."""

from dataclasses import replace

import numpy as np

from rulerec.core.arrays import Floats, Ints
from rulerec.core.parallel import Progress
from rulerec.data.profile import Profile
from rulerec.explain import why_not as causes
from rulerec.explain.counterfactual import Counterfactual, Search
from rulerec.explain.why_not import Obstacle, WhyNot
from rulerec.models.listing import Listing


def why_not(listing: Listing, item: int, n: int) -> WhyNot:
    """What keeps an item out of the top n."""
    profile = listing.profile
    cause, reason, numbers = _obstacle(listing, item, n)
    # Under a fallback too, these are the model's own: such a like would make the list personal.
    could_help = cause in ("outranked", "missing_likes") and item not in profile.seen
    missing = listing.model._missing_likes(profile, item) if could_help else []
    if cause == "outranked":
        lowering = [row.name for row in listing.business_rows(item) if row.contribution < 0]
        reason += causes.further(profile, lowering, missing)
        if listing.is_fallback:
            reason = f"With nothing else to go on, your list is simply what is most common. {reason}"
    return WhyNot(profile, item, cause, reason, dict(numbers), missing)


def _obstacle(listing: Listing, item: int, n: int) -> Obstacle:
    profile = listing.profile
    if item in listing.excluded:
        return causes.seen(profile, item)
    if withheld := listing.why_withheld(item):
        return withheld
    if blocks := listing.steering.blocking(profile, item):
        return causes.blocked([rule.name for rule in blocks], float(listing.unsteered[item]))
    listed, leading = listing.top(n)
    if item in listed:  # its rank is known without scoring every item
        scores = np.zeros(profile.ratings.n_items)
        scores[listed] = leading
    else:
        scores = listing.scores
    return causes.ranked(scores, item, n) or listing.scorer._obstacle(profile, item)


def counterfactual(listing: Listing, item: int, n: int, budget: int, progress: Progress) -> Counterfactual:
    """Likes without which an item leaves the top n."""
    # An edit that leaves the model with nothing has not removed an item that the fallback would then show.
    model = listing.model._but(_falls_back=True)
    ratings = model.ratings

    def scores(edited: Profile) -> Floats:
        return Listing.of(model, edited).scores

    def leverage(edited: Profile, items: Ints) -> Floats:
        edited_listing = Listing.of(model, edited)
        losses = model._leverage(edited, items)
        for row in edited_listing.business_rows(item):
            needed = [ratings.item_index(item_id) for item_id in row.antecedents]
            losses[np.isin(edited.liked, needed), 0] += row.contribution
        # A repeat that is taken back is not offered again.
        losses[edited.liked == item, 0] = listing.scores[item]
        return losses

    def proof() -> str | None:
        bounds = None if listing.is_fallback else model._score_range(listing.profile)
        return listing.steering.why_it_stays(listing.profile, listing.excluded, item, n, bounds)

    search = Search(listing.profile, item, n, budget, scores, leverage, proof, progress)
    return replace(
        search.result(listing.scores), is_fallback=listing.is_fallback and not listing.business_rows(item)
    )
