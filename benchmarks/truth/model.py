"""Measures --model against cleanlab on the same vectors: python -m benchmarks.truth.model DATASET...

It changes the class of 5% of the labels, half of them to the nearest class, and averages over several seeds.
"""

import argparse
import time
from dataclasses import replace

import numpy as np

import dslint
from benchmarks.truth.scoring import average_precision, flipped, precision_and_recall, print_row
from dslint.engine.cache import cache_folder
from dslint.rules.groups import groups_to_hold_out
from dslint.rules.suspect_labels import MIN_SCORES
from dslint.truth.backbone import open_backbone
from dslint.truth.by_model import form_opinion
from dslint.truth.classifier import deal_folds
from dslint.truth.embedding import Embedder
from dslint.truth.labels import labels_of
from dslint.truth.store import VectorStore

MAX_LABELS = 5000


def load(path, model):
    """Return a dataset, a seeded subset of its labels, whole images at a time, and their vectors."""
    summary = max(dslint.check(path, select=["box-empty"]).datasets, key=lambda each: each.images)
    dataset = summary.model
    labels = labels_of(dataset)
    labels = labels.where(labels.single)
    order = np.random.default_rng(0).permutation(len(dataset.samples))
    counts = np.bincount(labels.sample, minlength=len(order))[order].cumsum()
    chosen = order[counts <= MAX_LABELS]
    embedder = Embedder(open_backbone(model), VectorStore(cache_folder(None)), summary.read)
    rows, vectors = embedder.embed(dataset, labels.row[np.isin(labels.sample, chosen)])
    return dataset, labels.where(np.isin(labels.row, rows)), vectors


def look_alikes(labels, unit):
    centres = np.stack(
        [(unit - unit.mean(axis=0))[labels.kind == k].sum(axis=0) for k in range(len(labels.names))]
    )
    centres /= np.maximum(np.linalg.norm(centres, axis=1, keepdims=True), 1e-9)
    return centres @ centres.T


def ours(labels, vectors, groups, sizes):
    scores = form_opinion(labels, vectors, groups, sizes).score
    return scores, scores >= MIN_SCORES["wrong-class"]


def cleanlab(labels, vectors, groups, sizes):
    """Its usual recipe: logistic regression in five folds, here with the same groups kept together."""
    from cleanlab.filter import find_label_issues
    from cleanlab.rank import get_label_quality_scores
    from sklearn.linear_model import LogisticRegression

    kinds, folds = np.unique(labels.kind, return_inverse=True)[1], deal_folds(groups) % 5
    features, chances = vectors.astype(np.float32), np.zeros((len(kinds), kinds.max() + 1))
    features /= np.linalg.norm(features, axis=1, keepdims=True)
    for fold in range(5):
        model = LogisticRegression(C=10, max_iter=300).fit(features[folds != fold], kinds[folds != fold])
        chances[np.ix_(folds == fold, model.classes_)] = model.predict_proba(features[folds == fold])
    return 1 - get_label_quality_scores(kinds, chances), find_label_issues(kinds, chances, n_jobs=1)


def measure(tool, labels, plantings, *shared):
    """Return precision, recall, average precision, the share of untouched labels flagged, and CPU seconds."""
    untouched = tool(labels, *shared)[1]
    start = time.process_time()
    runs = [(*tool(replace(labels, kind=kinds), *shared), kinds != labels.kind) for kinds in plantings]
    seconds = (time.process_time() - start) / len(runs)
    _, flagged, hits = map(np.concatenate, zip(*runs, strict=True))
    ranked = float(np.mean([average_precision(scores, hit, hit.sum()) for scores, _, hit in runs]))
    return *precision_and_recall(flagged, hits, hits.sum()), ranked, f"{untouched.mean():.1%}", seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="+")
    parser.add_argument("--model", default="default")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--share", type=float, default=0.05, help="of the labels that are changed")
    parser.add_argument("--anywhere", action="store_true", help="change every label to a random class")
    options = parser.parse_args()
    print_row(
        "Dataset", "Labels", "Classes", "Tool", "Precision", "Recall", "AP", "Flagged when untouched", "CPU s"
    )
    for path in options.datasets:
        dataset, labels, vectors = load(path, options.model)
        features = vectors.astype(np.float32)
        unit = features / np.linalg.norm(features, axis=1, keepdims=True)
        alike = None if options.anywhere else look_alikes(labels, unit)
        total, plantings = len(labels.row), []
        for random in map(np.random.default_rng, range(options.seeds)):
            plantings.append(
                flipped(labels.kind, random.permutation(total)[: round(options.share * total)], alike, random)
            )
        shared = (
            vectors,
            groups_to_hold_out(dataset)[labels.sample],
            None if dataset.traits.classification else dataset.sizes,
        )
        for name, tool in (("dslint", ours), ("cleanlab", cleanlab)):
            print_row(
                path, total, len(np.unique(labels.kind)), name, *measure(tool, labels, plantings, *shared)
            )


if __name__ == "__main__":
    main()
