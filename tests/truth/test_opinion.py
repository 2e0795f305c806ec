"""What is made of the vectors: images that each hold a row of boxes, whose looks are drawn at random."""

import numpy as np

from dslint.rules.suspect_labels import MIN_SCORES
from dslint.truth.by_model import form_opinion
from dslint.truth.labels import Labels
from dslint.truth.weighing import likely_slips

IMAGES, ROW, WIDTH = 80, 6, 16
SAMPLE, SLOT = np.divmod(np.arange(IMAGES * ROW), ROW)


def suggestions(true, given, *, blur, views=(1, 1, 1), copies=1, seed=0):
    """Return the class that is suggested for each flagged label. A view that is 0 shows only noise.

    Each picture is in `copies` images, one after another.
    """
    random = np.random.default_rng(seed)
    looks = random.normal(size=(true.max() + 1, 3 * WIDTH)) * np.repeat(views, WIDTH)
    noise = random.normal(size=(len(true), 3 * WIDTH))
    vectors = looks[true] + blur * noise[SAMPLE // copies * ROW + SLOT]
    left = 20.0 * SLOT + random.uniform(0, 1800, IMAGES)[SAMPLE]
    boxes = left[:, None] * (1, 0, 1, 0) + (0, 0, 18, 18)
    rows = np.arange(len(true))
    labels = Labels(list("abcdef"), rows, SAMPLE, given, boxes, np.zeros(len(true), bool))
    opinion = form_opinion(labels, vectors.astype(np.float16), SAMPLE // copies, np.full((IMAGES, 2), 2000.0))
    return {row: opinion.likelier[row] for row in rows[opinion.score >= MIN_SCORES["wrong-class"]]}


def classes_of_copies(copies):
    return np.random.default_rng(1).integers(0, 3, len(SLOT))[SAMPLE // copies * ROW + SLOT]


def changed(true, rows):
    given = true.copy()
    given[rows] = (true[rows] + 1) % (true.max() + 1)
    return given


def test_neighbours_tell_apart_classes_that_look_alike():
    wrong = np.arange(3, len(SLOT), 25)
    planted = {row: SLOT[row] for row in wrong}.items()
    runs = [suggestions(SLOT, changed(SLOT, wrong), blur=2.2, seed=seed).items() for seed in range(5)]
    assert sum(len(planted - found) for found in runs) <= 1  # of 100
    assert sum(len(found - planted) for found in runs) <= 2


def test_right_labels_of_classes_that_look_alike_pass():
    assert suggestions(SLOT, SLOT, blur=2.2) == {}


def test_the_boxes_of_an_image_cannot_vouch_for_each_other():
    true, wrong = SAMPLE % 3, np.flatnonzero(np.isin(SAMPLE, (4, 20, 33)))
    assert suggestions(true, changed(true, wrong), blur=0.8) == {row: true[row] for row in wrong}


def test_a_label_that_its_copies_contradict_is_found_where_looks_would_not_do():
    true = classes_of_copies(4)
    wrong = np.arange(3, len(SLOT), 25)
    found = suggestions(true, changed(true, wrong), blur=3, copies=4)
    assert {row: true[row] for row in wrong}.items() <= found.items()


def test_copies_with_one_wrong_label_are_all_found():
    true = classes_of_copies(4)
    wrong = np.flatnonzero(np.isin(SAMPLE // 4 * ROW + SLOT, (3, 40, 77)))
    assert suggestions(true, changed(true, wrong), blur=0.8, copies=4) == {row: true[row] for row in wrong}


def test_a_lone_fault_is_found_among_few_pictures():
    true = classes_of_copies(8)
    assert suggestions(true, changed(true, [7]), blur=0.5, copies=8) == {7: true[7]}


def test_classes_that_differ_only_in_colour_or_texture_are_judged():
    true, wrong = np.random.default_rng(1).integers(0, 3, len(SLOT)), np.arange(3, len(SLOT), 25)
    found = suggestions(true, changed(true, wrong), blur=0.5, views=(0, 0, 1))
    assert found == {row: true[row] for row in wrong}


def test_a_class_that_gathered_the_wrong_labels_of_many_others_is_judged():
    true, wrong = np.random.default_rng(1).integers(0, 4, len(SLOT)), np.arange(3, len(SLOT), 30)
    given = changed(true, wrong + 7)
    given[wrong] = 4
    assert {row: true[row] for row in wrong}.items() <= suggestions(true, given, blur=0.5).items()


def test_a_small_class_that_looks_like_one_other_is_left_alone_among_wrong_labels():
    true, wrong = np.random.default_rng(1).integers(0, 4, len(SLOT)), np.arange(3, len(SLOT), 20)
    given = changed(true, wrong)
    given[np.setdiff1d(np.flatnonzero(true == 0), wrong)[::8]] = 4
    assert suggestions(true, given, blur=0.5) == {row: true[row] for row in wrong}


def test_a_slip_is_likelier_between_classes_that_look_alike():
    slips = likely_slips(np.array([[1, 0.9, 0], [0.9, 1, 0], [0, 0, 1]], np.float32))
    assert slips[0, 1] > slips[0, 2] > slips[0, 0] == 0
    assert np.allclose(slips[2], (0.5, 0.5, 0)) and np.allclose(slips.sum(axis=1), 1)
