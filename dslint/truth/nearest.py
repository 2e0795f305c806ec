"""How like each object the nearest ones of each class are: 1 for the same looks, and 0 for unrelated ones.

A classifier sums a class up. These clues know its rare looks too.
"""

import numpy as np

from dslint.model.columns import Bools, Ints
from dslint.truth.classifier import Singles, squared_distances

NEAREST = 3  # are averaged, so that one wrong label cannot vouch for another
MAX_EXAMPLES = 6000  # that an object is compared with; common classes give way first
BLOCK = 512  # rows at a time


def nearest_outside(features: Singles, kinds: Ints, groups: Ints) -> Singles:
    """Return a column for each class, going by the objects of other groups."""
    chosen = _examples(kinds)
    examples, clue = features[chosen], []
    ends = np.bincount(kinds[chosen], minlength=kinds.max() + 1).cumsum()
    for start in range(0, len(kinds), BLOCK):
        rows = slice(start, start + BLOCK)
        likeness = _likeness(features[rows], examples, groups[rows, None] != groups[chosen])
        by_class = (np.sort(part)[:, -NEAREST:] for part in np.hsplit(likeness, ends[:-1]))
        clue.append(np.column_stack([nearest.sum(axis=1) / NEAREST for nearest in by_class]))
    return np.vstack(clue)


def nearest_inside(features: Singles, kinds: Ints, groups: Ints) -> Singles:
    """Return a column for each class, going by the rest of the object's group, such as the next frame."""
    order = np.argsort(groups, kind="stable")
    clue = np.zeros((len(kinds), kinds.max() + 1), np.float32)
    for start in range(0, len(order), BLOCK):
        rows, others = order[start : start + BLOCK], order[max(0, start - BLOCK) : start + 2 * BLOCK]
        mates = (groups[rows, None] == groups[others]) & (rows[:, None] != others)
        likeness = _likeness(features[rows], features[others], mates)
        for kind in np.unique(kinds[others]):
            clue[rows, kind] = likeness[:, kinds[others] == kind].max(axis=1)
    return clue


def _examples(kinds: Ints) -> Ints:
    """Return objects drawn from each class in turn, sorted by class."""
    order = np.lexsort((np.random.default_rng(0).random(len(kinds)), kinds))
    turns = np.arange(len(kinds)) - np.searchsorted(kinds[order], kinds[order])
    return order[np.sort(np.argsort(turns, kind="stable")[:MAX_EXAMPLES])]


def _likeness(rows: Singles, others: Singles, counted: Bools) -> Singles:
    result: Singles = (1 - squared_distances(rows, others) / 2).clip(0) * counted
    return result
