"""The NRR paper's table and both of its sensitivity figures, from MovieLens 100K.

python -m benchmarks.paper PATH [--out FOLDER]

It exits with 1 if a figure at density 70% is outside the range that we expect of a faithful reading.
"""

import argparse
import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import rulerec as rr
from rulerec.evaluation.protocols import PROTOCOLS, Answer
from rulerec.evaluation.splits import Split
from rulerec.viz.theme import BLUE, ORANGE

QUICK = "{ratings} --out {folder} --no-checks"

MODELS = {
    "NRR": rr.NRR(),
    "Global IMSApriori": rr.GlobalRules(rr.IMSApriori(least_support=0.03)),
    "kNN": rr.UserKNN(),
    "Popular": rr.Popular(),
    "Random": rr.Random(),
}
DENSITY = 0.7
SENSITIVITIES = {
    "n_predict": (range(10, 151, 10), "Neighbors consulted (n_predict), at n_learn = 30"),
    "n_learn": (range(10, 101, 10), "Neighbors learned from (n_learn), at n_predict = 100"),
}


def markdown(results: pd.DataFrame, metric: str) -> str:
    """One metric as a table of methods by density, in percent."""
    table = 100 * results.pivot_table(metric, "model", "density", sort=False)
    lines = [
        [metric.capitalize(), *(f"{density:.0%}" for density in table)],
        ["---", *["---:"] * table.shape[1]],
    ]
    lines += [[str(name), *(f"{value:.1f}" for value in row)] for name, row in table.iterrows()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def draw(results: pd.DataFrame, setting: str, label: str, path: Path) -> None:
    """Save a figure of precision and recall along one setting."""
    figure = Figure((4.8, 3), layout="constrained")
    axes, summary = figure.subplots(), rr.summarize(results)
    for metric, color, marker in (("precision", BLUE, "o"), ("recall", ORANGE, "s")):
        rows = summary[summary["metric"] == metric]
        axes.plot(
            rows[setting], 100 * rows["mean"], color=color, marker=marker, ms=4, label=metric.capitalize()
        )
        axes.fill_between(rows[setting], 100 * rows["low"], 100 * rows["high"], color=color, alpha=0.2, lw=0)
    axes.set(xlabel=label, ylabel="%", ylim=(40, 75))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.3)
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(path, dpi=100)


def whole_catalog_f1(model: rr.Recommender, ratings: rr.Ratings, seed: int) -> float:
    """The paper's F1 under its other reading: each list is drawn from all unrated items, not the held-out ones."""
    split = Split(ratings, density=DENSITY, seed=seed)
    by_fold = []
    for fold in map(split.fold, range(split.folds)):
        fitted = replace(model).fit(fold.train)
        answers = []
        for user in fold.users.tolist():
            liked = fold.liked_by(user)
            items, _ = fitted.top(fold.train.profile_at(user), len(liked))
            answers.append(Answer(items, np.isin(items, liked), len(liked)))
        by_fold.append(PROTOCOLS["paper"].measure(answers, fold.train, 0)["f1"])
    return float(np.mean(by_fold))


def checks(results: pd.DataFrame) -> dict[str, bool]:
    """Each claim about a faithful reading, and whether it holds."""
    means = results[results["density"] == DENSITY].groupby("model").mean()
    nrr, rules, knn = (means.loc[name] for name in ("NRR", "Global IMSApriori", "kNN"))
    return {
        f"NRR precision {100 * nrr.precision:.1f} is 65 to 69": 0.65 <= nrr.precision <= 0.69,
        f"NRR recall {100 * nrr.recall:.1f} is 59 to 64": 0.59 <= nrr.recall <= 0.64,
        f"{rules.itemsets:.0f} global itemsets are 305 to 325 (NRR has {nrr.itemsets:.0f} per user)": (
            305 <= rules.itemsets <= 325
        ),
        "F1 of NRR is above global IMSApriori, which is above kNN": nrr.f1 > rules.f1 > knn.f1,
    }


def main() -> None:
    """Print the tables, draw the figures and check the claims."""
    parser = argparse.ArgumentParser(description="Reproduce the NRR paper on MovieLens 100K.")
    parser.add_argument("path", help="the ml-100k folder or zip")
    parser.add_argument("--out", type=Path, default=Path("docs/images"), help="the folder for the figures")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1, help="threads")
    parser.add_argument("--no-checks", action="store_true", help="for data other than MovieLens 100K")
    args = parser.parse_args()
    ratings = rr.read_ratings(args.path)
    options: dict[str, Any] = {"protocol": "paper", "rng": args.seed, "n_jobs": args.jobs}

    wall, cpu = time.perf_counter(), time.process_time()
    results = rr.sweep(MODELS, ratings, "density", **options)
    took = f"{time.perf_counter() - wall:.0f} s ({time.process_time() - cpu:.0f} s of CPU)"
    print(*(markdown(results, metric) for metric in ("f1", "precision", "recall")), sep="\n\n")
    print(f"\nNine densities, four folds and five methods took {took}.\n{rr.verdict(results)}\n")

    for name in ("NRR", "Popular"):
        f1 = whole_catalog_f1(MODELS[name], ratings, args.seed)
        print(f"With the whole catalog ranked, at density {DENSITY:.0%}, {name} has an F1 of {100 * f1:.1f}.")

    args.out.mkdir(parents=True, exist_ok=True)
    for setting, (values, label) in SENSITIVITIES.items():
        varied = rr.sweep({"NRR": rr.NRR()}, ratings, setting, values, density=DENSITY, **options)
        draw(varied, setting, label, args.out / f"paper-{setting}.png")
        print((100 * varied.groupby(setting)[["precision", "recall", "f1"]].mean()).round(1).T.to_string())
        print(rr.verdict(varied), end="\n\n")

    ranking = rr.evaluate(MODELS | {"EASE": rr.EASE()}, ratings, rng=args.seed, n_jobs=args.jobs)
    print("The ranking protocol, on all ratings:")
    print(ranking.drop(columns="fold").groupby("model").mean().round(3).to_string(), end="\n\n")

    if args.no_checks:
        return
    outcomes = checks(results)
    for claim, holds in outcomes.items():
        print(f"{'ok' if holds else 'FAILED'}: at density {DENSITY:.0%}, {claim}")
    sys.exit(not all(outcomes.values()))


if __name__ == "__main__":
    main()
