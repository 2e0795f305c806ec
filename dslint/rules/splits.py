"""Splits that are empty, absent, or written so that loaders cannot read them."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from dslint.model.dataset import Dataset, Entry, Split
from dslint.model.edits import AddLine, DropFromSplit, Edit, Fix
from dslint.model.errors import NotChecked
from dslint.model.flaw import noticed
from dslint.model.place import Place
from dslint.model.problem import Problem
from dslint.model.rule import rule
from dslint.model.wording import count
from dslint.rules.grouping import grouped, merged_if_widespread, one_for_each_case
from dslint.storage import paths
from dslint.trainers.loader import loader_of
from dslint.trainers.profiles import profile_of

VAL_SHARE = 0.1
MIN_OVERSAMPLED = 10  # fewer repeats are slips


@rule(
    "split-empty",
    "error",
    help="Put samples in the split, or mend those that it has.",
    fix="Unsafe, for an empty `val` list: moves a seeded tenth of each class there from `train`.",
)
def split_empty(dataset: Dataset) -> Iterator[Problem]:
    """The training or validation split has no usable sample.

    Training crashes at its start, or at the first evaluation. For other splits it is a warning, and a
    test split that is merely empty, as many tools leave one, is only worth knowing.
    """
    for split in dataset.splits:
        if not split.complete or split.copy_of or split.usable or _has_one_cause(split):
            continue
        if split.entries and not split.role:
            continue  # its samples' own findings say it all
        needed = split.role in ("train", "val") and not split.scope
        needed = needed and not (split.role == "val" and dataset.settings.training.val_split)
        lacks = (
            f"none of its {count(len(split.entries), 'sample')} is usable" if split.entries else "it is empty"
        )
        lacks = "its one sample is not usable" if len(split.entries) == 1 else lacks
        spare = split.role == "test" and not split.entries
        yield Problem(
            split.place,
            f"the {split.name} split has nothing to load: {lacks}",
            help="Training does not need it. Fill it to get a final score, or remove it." if spare else None,
            severity=None if needed else "info" if spare else "warning",
            fix=_fill_from_train(dataset, split) if needed and not split.entries else None,
            split=split.name,
            case=split.role or "",
        )


def _has_one_cause(split: Split) -> bool:
    """Whether one finding about a whole export already tells why."""
    causes = {sample.lost_with for sample in split.samples}
    return len(causes) == 1 and 0 not in causes


def _fill_from_train(dataset: Dataset, val: Split) -> Fix | None:
    train = next((split for split in dataset.splits if split.name == "train"), None)
    if val.role != "val" or not val.list_file or not train or not train.list_file:
        return None
    if paths.parent(val.list_file) != paths.parent(train.list_file):
        return None  # its lines might be relative to their own folder

    def first_class(entry: Entry) -> str:
        return next((obj.class_name or "" for obj in entry.sample.objects), "")

    once = [entry for entry in train.entries if entry.sample.usable and entry.text]
    once = [entry for entry in once if sum(e.split is train for e in entry.sample.entries) == 1]
    chooser, chosen = random.Random(0), []
    for _, entries in sorted(grouped(once, first_class).items()):
        if len(entries) > 1:
            chosen += chooser.sample(entries, max(1, round(len(entries) * VAL_SHARE)))
    edits: list[Edit] = []
    for entry in sorted(chosen, key=lambda entry: entry.line or 0):
        edits += DropFromSplit(entry), AddLine(val.list_file, entry.text or "")
    return Fix(f"move {count(len(chosen), 'sample')} from train", *edits) if chosen else None


@rule(
    "split-missing", help="Hold some samples out for validation, or pass --val-split if training does that."
)
def split_missing(dataset: Dataset) -> Iterator[Problem]:
    """A training split with no validation or test split, or a split's folder of images with no labels.

    Nothing shows whether the model learns or only memorises, and many trainers refuse to start. A dataset
    with no splits at all, or only a `trainval` that is yet to be cut, is only worth knowing about.
    """
    yield from noticed(dataset, "split-missing")
    if dataset.layout.partial:
        raise NotChecked("only part of the dataset was read, so it may have other splits")
    splits = [s for s in dataset.splits if not s.scope and (s.role != "test" or s.entries or not s.complete)]
    roles = {split.role for split in splits}
    unnamed = any(problem.case == "missing-key" for problem in noticed(dataset, "config-invalid"))
    unnamed = unnamed or any(problem.case != "above" for problem in noticed(dataset, "split-missing"))
    if dataset.settings.training.val_split or unnamed or roles & {"val", "test"} or not dataset.samples:
        return
    if dataset.traits.labels_in == "index" and not all(split.complete for split in splits):
        raise NotChecked("part of the labels cannot be read, and may name other splits")
    if train := next((split for split in splits if split.role), None):
        message = f"there is a {train.name} split, but no val or test split"
        yield Problem(train.place, message, split=train.name, severity=None if "train" in roles else "info")
    elif dataset.traits.labels_in != "none":
        yield Problem(
            Place(dataset.root), "the dataset is not cut into train and val", severity="info", case="none"
        )


@rule(
    "split-duplicate-entry",
    help="Remove the repeat, unless you mean to oversample.",
    fix="Unsafe: removes the repeated line, unless it has another label or the list oversamples.",
)
def split_duplicate_entry(dataset: Dataset) -> Iterator[Problem]:
    """A sample that one split lists twice.

    It weighs double in training, or in the score.
    """
    for split in dataset.splits:
        firsts: dict[str, Entry] = {}
        problems = []
        for entry in () if split.copy_of else split.entries:
            first = firsts.setdefault(entry.sample.key, entry)
            if first is not entry:
                message = f"{split.name} already lists {dataset.relative(entry.sample.key)}"
                same = entry.list_file and (entry.text or "").split()[1:] == (first.text or "").split()[1:]
                fix = Fix("remove the repeated line", DropFromSplit(entry)) if same else None
                problems.append(
                    Problem(
                        entry.sample,
                        message,
                        at=entry.place,
                        fix=fix,
                        related=(first.place,),
                        split=split.name,
                    )
                )
        if len(problems) >= MIN_OVERSAMPLED and _weighs_unevenly(split):
            problems = [replace(problem, fix=None) for problem in problems]
        yield from merged_if_widespread(problems, max(len(firsts), 3), "repeat")


def _weighs_unevenly(split: Split) -> bool:
    """Return True if training meets some samples more often than others, unlike in a list written twice."""
    times = Counter(sample.key for sample in split.samples)
    return split.role not in ("val", "test") and len(set(times.values())) > 1


@rule(
    "split-bad-line",
    help="Write one sample a line, with `/` in its paths and one space between columns.",
    fix="Safe for separators, backslashes and blank lines. Unsafe for another machine's prefix. The "
    "separator of a whole list is changed only for a trainer or config that cannot read it.",
)
def split_bad_line(dataset: Dataset) -> Iterator[Problem]:
    """A line that dslint can follow and loaders cannot: a wrong separator, backslashes, a blank, another
    machine's prefix.

    Loaders crash on it, or skip the sample. darknet's `data/` prefix is normal. Separators are
    mended only if every line of every list can take a space, and a prefix only if it cannot be a column.
    """
    problems = noticed(dataset, "split-bad-line")
    if dataset.traits.labels_in == "index":
        yield from problems
        return
    problems = [_with_known_separator(dataset, problem) for problem in problems]
    # A loader reads all its lists with one separator, so a list that must keep its own holds back the rest.
    held = [problem for problem in problems if problem.case == "separator" and not problem.fix]
    rest = (p for p in problems if p.fix or p.case != "separator")
    for problem in one_for_each_case([*held, *rest], "line"):
        yield replace(problem, fix=None) if held and problem.case == "separator" else problem


def _with_known_separator(dataset: Dataset, problem: Problem) -> Problem:
    """Return the problem. A list's own separator gets a fix only if its loader is known to want another."""
    fix, training = problem.fix, dataset.settings.training
    if problem.case != "separator" or not fix or fix.safe:
        return problem
    if configured := loader_of(training).separators.get(problem.place.path):
        known = "\\" not in configured  # `'\t'` in single quotes is the config's slip, not the list's
    else:
        effects = (
            profile_of(training.trainer).effects_on(dataset, "split-bad-line") if training.trainer else []
        )
        own = [effect for case, effect in effects if case == "separator"]
        known = bool(own) and not any(effect.void for effect in own)
    if not known:
        return replace(problem, fix=None)
    return replace(problem, fix=Fix(fix.summary, *fix.edits, safe=True), help=None)


@rule("config-invalid", "error", help="Correct the config.")
def config_invalid(dataset: Dataset) -> Iterator[Problem]:
    """A `data.yaml`, a darknet `.data` or a training config that contradicts itself or points nowhere.

    Training stops at its start, or reads other data than you meant. A path that only another machine has
    is a warning, if the data was found beside the config.
    """
    excused = (
        dataset.settings.image_check == "skip"
        or dataset.settings.allow_missing
        or noticed(dataset, "file-not-downloaded")
    )
    for problem in noticed(dataset, "config-invalid"):
        if not (problem.case == "missing-path" and excused and not dataset.images):
            yield problem
