"""The likeness of each object to the nearest ones of each class."""

import numpy as np
import pytest

from dslint.truth import nearest

RANDOM = np.random.default_rng(0)
FEATURES = RANDOM.normal(size=(200, 8)).astype(np.float32)
FEATURES /= np.linalg.norm(FEATURES, axis=1, keepdims=True)
KINDS, GROUPS = RANDOM.choice(3, 200, p=(0.8, 0.15, 0.05)), RANDOM.integers(0, 60, 200)


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(nearest, "BLOCK", 16)


def cosines(row, chosen):
    return sorted(np.append(FEATURES[chosen] @ FEATURES[row], (0, 0, 0)), reverse=True)


def test_outside_is_the_mean_of_the_three_nearest_in_other_groups():
    expected = [
        [np.mean(cosines(row, (kind == KINDS) & (group != GROUPS))[:3]) for kind in range(3)]
        for row, group in enumerate(GROUPS)
    ]
    assert np.allclose(nearest.nearest_outside(FEATURES, KINDS, GROUPS), expected, atol=1e-5)


def test_inside_is_the_nearest_other_one_of_its_group():
    rows = np.arange(len(GROUPS))
    expected = [
        [cosines(row, (kind == KINDS) & (group == GROUPS) & (rows != row))[0] for kind in range(3)]
        for row, group in enumerate(GROUPS)
    ]
    assert np.allclose(nearest.nearest_inside(FEATURES, KINDS, GROUPS), expected, atol=1e-5)


def test_a_rare_class_keeps_its_examples_in_a_large_dataset(monkeypatch):
    whole = nearest.nearest_outside(FEATURES, KINDS, GROUPS)
    monkeypatch.setattr(nearest, "MAX_EXAMPLES", 45)
    some = nearest.nearest_outside(FEATURES, KINDS, GROUPS)
    assert np.allclose(some[:, 2], whole[:, 2], atol=1e-5) and some[:, 0].mean() < whole[:, 0].mean()
