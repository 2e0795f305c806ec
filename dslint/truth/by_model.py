"""The suspects that a classifier names, once it has learnt the dataset's classes from their vectors."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dslint.model.columns import Bools, Floats, Ints
from dslint.model.dataset import Dataset
from dslint.model.doubts import MIN_KEPT_SCORE, Doubts, Suspect
from dslint.model.wording import count, listing, quoted
from dslint.truth.backbone import PARTS
from dslint.truth.classifier import Singles, class_likeness, deal_folds, describe, out_of_fold
from dslint.truth.context import context_clues
from dslint.truth.embedding import Embedder
from dslint.truth.labels import Labels, labels_of
from dslint.truth.nearest import nearest_inside, nearest_outside
from dslint.truth.weighing import likely_slips, weigh_clues

MIN_GROUPS = 4  # of separate pictures that a class must be in
MIN_KAPPA = 0.3  # the classifier's agreement with the labels, beyond chance
MIN_SEPARATION = 0.1  # between a class's mean score on its own objects and on the others
UNSURE = 0.49  # scales the score of a label that is not judged
MISS_COST = 1.25  # of a wrong label that passes, against a right one that is shown to a reviewer
LOOKS_ALONE = 0.1  # of the odds going by looks, which an image's other boxes cannot take away
MIN_LEVEL = 0.02  # keeps the scores of a class that was not learnt from being blown up


class Opinion(NamedTuple):
    """Each array has an entry for each label."""

    score: Floats
    likelier: Ints  # an index into the labels' names
    support: Floats
    judged: Bools  # False where its class cannot be told from the likelier one
    agreement: float  # the share of labels that the classifier agrees with


def weigh_by_model(dataset: Dataset, embedder: Embedder, groups: Ints, doubts: Doubts) -> list[str]:
    """Add to the doubts, and return what was not checked. `groups` has a number for each sample."""
    every = labels_of(dataset)
    every = every.where(every.single)
    if len(np.unique(every.kind)) < 2:
        return ["it compares classes of boxes or of whole images, and the dataset has fewer than two"]
    rows, vectors = embedder.embed(dataset, every.row)
    labels, unseen = every.where(np.isin(every.row, rows)), len(every.row) - len(rows)
    notes = (
        [f"{count(unseen, 'label')} whose image is missing or damaged, or does not hold it"] if unseen else []
    )
    if (_pictures(labels.kind, groups[labels.sample]) >= MIN_GROUPS).sum() < 2:
        few = f"too few separate pictures to learn from: two classes must each be in {MIN_GROUPS} pictures"
        return [*notes, f"there are {few}, so nothing is flagged"]
    sizes = None if dataset.traits.classification else dataset.sizes
    opinion = form_opinion(labels, vectors, groups[labels.sample], sizes)
    if not opinion.judged.any():
        agreed = f"it agrees with {opinion.agreement:.0%} of the labels, and guessing would do nearly as well"
        return [*notes, f"the classes cannot be told apart out of fold ({agreed}), so nothing is flagged"]
    doubts.support[labels.row] = np.fmin(doubts.support[labels.row], opinion.support)
    for i in np.flatnonzero(opinion.score >= MIN_KEPT_SCORE).tolist():
        where, name = (int(labels.sample[i]), int(labels.row[i])), labels.names[opinion.likelier[i]]
        doubts.suspects.append(Suspect("wrong-class", "model", float(opinion.score[i]), *where, name))
    if unjudged := [quoted(labels.names[kind]) for kind in np.unique(labels.kind[~opinion.judged])]:
        notes.append(
            f"the labels of {listing(unjudged)}: too few, or not to be told from the others out of fold"
        )
    return notes


def form_opinion(labels: Labels, vectors: NDArray[np.float16], groups: Ints, sizes: Floats | None) -> Opinion:
    """Score each label. `groups` has a number for each. `sizes` is None where whole images are labelled."""
    used, kinds = np.unique(labels.kind, return_inverse=True)
    places = None if sizes is None else labels.box / np.tile(sizes[labels.sample], 2)
    folds = deal_folds(groups)
    parts = np.hsplit(vectors, PARTS)
    pairs = list(zip(parts[::2], parts[1::2], strict=True))
    looks = [out_of_fold(describe(pair, places), kinds, folds) for pair in pairs]
    looks.sort(key=lambda scores: -(scores.argmax(axis=1) == kinds).sum())  # the main clue comes first
    pictures = _pictures(kinds, groups)
    agreement, learnt = _learnt(looks[0], kinds)
    learnt &= pictures >= MIN_GROUPS
    slips = likely_slips(class_likeness(describe(parts, None), kinds))
    weigh = partial(weigh_clues, kinds=kinds, pictures=pictures, learnt=learnt, slips=slips)

    clues = [_levelled(scores, kinds) for scores in looks]
    clues.append(np.mean(clues, axis=0).clip(0) ** 2)  # a high score may say more than two low ones
    clues.append(nearest_outside(describe(pairs[0], places), kinds, groups))
    features = describe(parts, places)
    clues.append(nearest_outside(features, kinds, groups))
    weighed = weigh(clues)
    if sizes is not None:
        # The other boxes' labels have faults too. They must not explain away a fault that is common, nor
        # vouch for each other where a whole image is wrong.
        clues += context_clues(labels, kinds, folds)
        weighed = weigh(clues, min_share=weighed.wrong_share).at_least(weighed, LOOKS_ALONE)
    # Copies share their faults, so one may speak against a label and never for it.
    mates = nearest_inside(features, kinds, groups)
    odds, rivals, _ = weigh([*clues, mates, mates**4], min_share=weighed.wrong_share).at_least(weighed, 1)

    judged = learnt[kinds] | (learnt[rivals] & _strays(kinds, rivals))
    score = MISS_COST * odds / (MISS_COST * odds + 1) * np.where(judged, 1, UNSURE * judged.any())
    support = looks[0][np.arange(len(kinds)), kinds].astype(np.float64).clip(0, 1)
    return Opinion(score, used[rivals], support, judged, agreement)


def _pictures(kinds: Ints, groups: Ints) -> Ints:
    """Return how many groups each class is in."""
    return np.bincount(np.unique(np.column_stack((kinds, groups)), axis=0)[:, 0])


def _strays(kinds: Ints, rivals: Ints) -> Bools:
    """Return which labels have a rival that under half of their class has.

    A class that was not learnt, and mostly looks like one other, may differ from it in ways that the model
    cannot see. One that looks like many others has gathered their wrong labels.
    """
    _, pair, sizes = np.unique(kinds * (kinds.max() + 1) + rivals, return_inverse=True, return_counts=True)
    result: Bools = 2 * sizes[pair] < np.bincount(kinds)[kinds]
    return result


def _levelled(scores: Singles, kinds: Ints) -> Singles:
    """Scale each class's scores alike. The ridge gives a rare or varied class low ones, even on its own."""
    levels = (scores**2).sum(axis=0) / np.bincount(kinds) + MIN_LEVEL
    result: Singles = scores / np.sqrt(levels, dtype=np.float32)
    return result


def _learnt(scores: Singles, kinds: Ints) -> tuple[float, Bools]:
    """Return the share of labels that the classifier agrees with, and which classes it has learnt."""
    total, counts, chosen = len(kinds), np.bincount(kinds), scores.argmax(axis=1)
    agreement = float((chosen == kinds).mean())
    chance = counts @ np.bincount(chosen, minlength=len(counts)) / total**2
    on_own = np.bincount(kinds, scores[np.arange(total), kinds])
    separation = on_own / counts - (scores.sum(axis=0) - on_own) / (total - counts)
    return agreement, (separation >= MIN_SEPARATION) & (agreement - chance >= MIN_KAPPA * (1 - chance))
