"""Weighs clues to each object's class against its label.

The labels are taken to be right but for some share that slipped to another class, more often to one that
looks alike. That share, and how far to believe each clue, are fitted together by expectation-maximisation.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dslint.model.columns import Bools, Floats, Ints
from dslint.truth.classifier import Singles, blocks

MIN_WRONG_SHARE, MAX_WRONG_SHARE = 0.01, 0.25  # the least lets a lone fault be found
ALLOWANCE = 0.05  # the least share of wrong labels that weights are fitted for; with less, faults dull them
MAX_FITTED = 1_000_000  # entries of each clue from which the weights are fitted
STEPS = 30
MAX_STEP = 3
PRIOR = 0.15  # the pull of the expected weights
NOVELTY = 1.0  # how readily a class of few pictures has a look that none of the others showed
BY_LOOKS = 0.2  # the share of slips that favour classes which look alike; the rest go anywhere
LIKENESS_SCALE = 0.25  # the step in the cosine of two classes that makes such a slip e times as likely


class Weighed(NamedTuple):
    odds: Floats  # that each label is wrong
    rivals: Ints  # each object's likeliest class but the given one
    wrong_share: float

    def at_least(self, other: "Weighed", share: float) -> "Weighed":
        """Return these odds, raised where they are under that share of the other's."""
        rivals = np.where(self.odds >= share * other.odds, self.rivals, other.rivals)
        return Weighed(np.maximum(self.odds, share * other.odds), rivals, self.wrong_share)


def likely_slips(likeness: Singles) -> Floats:
    """Return the chance of each wrong label (a column) for each true class, from the classes' cosines."""
    others = ~np.eye(len(likeness), dtype=bool)
    by_looks = _softmax(np.where(others, likeness / LIKENESS_SCALE, -np.inf))
    slips: Floats = BY_LOOKS * by_looks + (1 - BY_LOOKS) * others / (len(likeness) - 1)
    return slips


def weigh_clues(
    clues: Sequence[Singles],
    kinds: Ints,
    pictures: Ints,
    learnt: Bools,
    slips: Floats,
    min_share: float = MIN_WRONG_SHARE,
) -> Weighed:
    """Fit to the labels of `learnt` classes, and weigh all. The main clue is first.

    `pictures` counts each class's.
    """
    rows = np.flatnonzero(learnt[kinds])[:: clues[0].size // MAX_FITTED + 1]
    fitted = np.stack([clue[rows] for clue in clues], axis=2)
    weights, wrong_share = _fit(fitted, kinds[rows], slips, min_share)
    given, slipped, rivals, agreed = np.empty(len(kinds)), np.empty(len(kinds)), np.empty_like(kinds), 0
    for block in blocks(np.arange(len(kinds))):
        chances = _softmax(np.stack([clue[block] for clue in clues], axis=2) @ weights)
        origins = chances * slips.T[kinds[block]]
        given[block] = chances[np.arange(len(block)), kinds[block]]
        slipped[block], rivals[block] = origins.sum(axis=1), origins.argmax(axis=1)
        agreed += (chances.argmax(axis=1) == kinds[block]).sum()
    novel = NOVELTY * np.bincount(kinds) / len(kinds) / (pictures + 1) ** 2
    odds = slipped * wrong_share / (given * (1 - wrong_share) + novel[kinds])
    accuracy = min(1, agreed / len(kinds) / (1 - wrong_share))  # a poor classifier is too sure of itself
    return Weighed(odds * accuracy, rivals, wrong_share)


def _fit(clues: Singles, kinds: Ints, slips: Floats, min_share: float) -> tuple[Floats, float]:
    """Return each clue's weight and the share of wrong labels. `clues` is labels × classes × clues."""
    _, classes, total = clues.shape
    is_given, main, to_given = kinds[:, None] == np.arange(classes), clues[..., 0], slips.T[kinds]
    expected = np.zeros(total)
    expected[0] = _expected_weight(main[is_given] - np.where(is_given, -np.inf, main).max(axis=1))
    weights, wrong_share, flat = expected, MAX_WRONG_SHARE, clues.reshape(-1, total).astype(np.float64)
    for _ in range(STEPS):
        chances = _softmax((flat @ weights).reshape(is_given.shape))
        allowed = max(wrong_share, ALLOWANCE)
        truth = chances * np.where(is_given, 1 - allowed, allowed * to_given)
        truth /= truth.sum(axis=1, keepdims=True)
        # The constant holds the share down where there are few labels to go by.
        wrong_share = float(np.clip(truth[~is_given].sum() / (len(kinds) + 50), min_share, MAX_WRONG_SHARE))
        weighted = chances.reshape(-1, 1) * flat
        means = weighted.reshape(clues.shape).sum(axis=1)
        slope = (truth - chances).ravel() @ flat - PRIOR * (weights - expected)
        step = np.linalg.solve(weighted.T @ flat - means.T @ means + PRIOR * np.eye(total), slope)
        weights = weights + step / max(1, np.abs(step).max() / MAX_STEP)
    return weights, wrong_share


def _expected_weight(leads: Singles) -> float:
    """Return the weight that is right for Gaussian leads, spread as most of these are.

    Where classes never meet, a dull softmax explains the wrong labels as well as a sharp one. This decides.
    """
    low, middle = np.quantile(leads, (0.2, 0.5)).tolist() if len(leads) else (0, 0)
    return float(np.clip(2 * middle / max((middle - low) / 0.84, 0.01) ** 2, 3, 12))


def _softmax(scores: Floats) -> Floats:
    chances: Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
    chances /= chances.sum(axis=1, keepdims=True)
    return chances
