"""A small classifier that scores each object having learnt only from the other folds.

It is a ridge regression on a Gaussian kernel. That has a closed form, so folds cost next to nothing, and its
squared loss lets no wrong label pull it far.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dslint.model.columns import Floats, Ints

Singles = NDArray[np.float32]

FOLDS = 20
MAX_LANDMARKS = 1024  # objects that span the kernel's space
FALLOFF = 0.3  # of the kernel, on unit vectors
PENALTY = 0.3  # of the ridge
PLACE_WEIGHT = 0.15  # of a box's size and position, beside its looks
BLOCK = 8192  # rows at a time


def deal_folds(groups: Ints) -> Ints:
    """Return each object's fold. A group stays in one, and the largest groups are dealt first."""
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    turns = np.argsort(np.argsort(-sizes, kind="stable")) % (2 * FOLDS)
    folds: Ints = np.minimum(turns, 2 * FOLDS - 1 - turns)[group]
    return folds


def describe(parts: Sequence[NDArray[np.float16]], boxes: Floats | None) -> Singles:
    """Return what the classifier sees; the parts count alike. `boxes` are fractions of their images.

    A crop shows neither its size nor its place, which may be all that tells a left from a right.
    """
    features = np.hstack(parts if boxes is None else (*parts, _places(boxes)), dtype=np.float32)
    for part in np.hsplit(features[:, : len(parts) * parts[0].shape[1]], len(parts)):  # in place: it is large
        part[:] = _unit(part - part.mean(axis=0)) / len(parts) ** 0.5
    return features


def _places(boxes: Floats) -> Floats:
    places = np.hstack((np.log(boxes[:, 2:] - boxes[:, :2]), (boxes[:, 2:] + boxes[:, :2]).clip(0, 2) / 2))
    result: Floats = PLACE_WEIGHT * (places - places.mean(axis=0)) / np.maximum(places.std(axis=0), 0.1)
    return result


def class_likeness(features: Singles, kinds: Ints) -> Singles:
    """Return the cosine between the mean looks of each two classes."""
    centres = _unit(np.stack([features[kinds == kind].sum(axis=0) for kind in range(kinds.max() + 1)]))
    return centres @ centres.T


def out_of_fold(features: Singles, kinds: Ints, folds: Ints) -> Singles:
    """Return each object's score for each class: near 1 for the one that it looks like, and else near 0."""
    landmarks = features[np.linspace(0, len(features) - 1, min(len(features), MAX_LANDMARKS)).astype(int)]
    strengths, axes = np.linalg.eigh(_kernel(landmarks, landmarks))
    whitening = axes[:, strengths > 1e-3] / np.sqrt(strengths[strengths > 1e-3])
    classes = np.arange(kinds.max() + 1)
    members = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
    parts = [
        np.vstack([_kernel(features[block], landmarks) @ whitening for block in blocks(rows)])
        for rows in members
    ]
    grams = [part.T @ part for part in parts]
    sums = [part.T @ (kinds[rows, None] == classes) for rows, part in zip(members, parts, strict=True)]
    all_grams, all_sums = sum(grams) + PENALTY * np.eye(whitening.shape[1], dtype=np.float32), sum(sums)
    scores = np.empty((len(kinds), len(classes)), np.float32)
    for rows, part, gram, own in zip(members, parts, grams, sums, strict=True):
        scores[rows] = part @ np.linalg.solve(all_grams - gram, all_sums - own)
    return scores


def _kernel(rows: Singles, landmarks: Singles) -> Singles:
    result: Singles = np.exp(-FALLOFF * squared_distances(rows, landmarks))
    return result


def squared_distances(rows: Singles, others: Singles) -> Singles:
    own, theirs = (np.einsum("ij,ij->i", each, each) for each in (rows, others))
    result: Singles = own[:, None] + theirs - 2 * rows @ others.T
    return result


def blocks(rows: Ints) -> list[Ints]:
    return np.array_split(rows, len(rows) // BLOCK + 1)


def _unit(vectors: Singles) -> Singles:
    result: Singles = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return result
