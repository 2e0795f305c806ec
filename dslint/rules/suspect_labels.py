"""Labels that are well formed and that the user's predictions, or a pretrained model, contradict."""

from collections.abc import Iterator

from dslint.model.dataset import Dataset, Object
from dslint.model.doubts import Doubt, Suspect
from dslint.model.problem import Problem
from dslint.model.rule import Share, rule
from dslint.model.shapes import Box
from dslint.model.wording import number, quoted
from dslint.rules.geometry import describe

MIN_SCORES: dict[Doubt, float] = {"wrong-class": 0.5, "missing-object": 0.8, "bad-box": 0.7, "no-object": 0.8}
REVIEW = (
    "Look at it with `--report report.html`, tick the change if you agree, and run `dslint fix --accept`."
)
WITNESSES = {"predictions": "the predictions", "model": "the model"}


@rule("label-wrong-class", help=REVIEW)
def label_wrong_class(dataset: Dataset, min_score: Share = MIN_SCORES["wrong-class"]) -> Iterator[Problem]:
    """An object or an image that looks like another class. Needs `--predictions` or `--model`.

    Training learns to confuse the two, and a right answer in validation counts as wrong. Where both sources
    suspect a label, the higher score is reported.
    """
    for suspect, obj in _suspect_objects(dataset, "wrong-class", min_score):
        labelled = f"the {quoted(obj.class_name)} image {dataset.relative(obj.sample.key)}"
        subject = labelled if dataset.traits.classification else describe(obj)
        message = f"{subject} looks like {quoted(suspect.class_name)} {_evidence(suspect, 'to')}"
        yield Problem(obj, message, score=round(suspect.score, 3), suggestion=suspect.class_name)


@rule("label-missing-object", help=REVIEW)
def label_missing_object(
    dataset: Dataset, min_score: Share = MIN_SCORES["missing-object"]
) -> Iterator[Problem]:
    """A sure detection where nothing is labelled. Needs `--predictions`.

    Training learns the object as background, and finding it in validation counts as a false alarm.
    """
    for suspect in _suspects(dataset, "missing-object", min_score):
        sample, where = dataset.samples[suspect.sample], _corners(suspect.box)
        yield Problem(
            sample,
            f"{dataset.relative(sample.key)} has an unlabelled {quoted(suspect.class_name)} at {where}, "
            f"{_evidence(suspect, 'going by')}",
            at=sample.annotation,
            class_name=suspect.class_name,
            key=where,
            score=round(suspect.score, 3),
            suggestion=suspect.box,
        )


@rule("label-bad-box", help=REVIEW)
def label_bad_box(dataset: Dataset, min_score: Share = MIN_SCORES["bad-box"]) -> Iterator[Problem]:
    """A box that fits its object far worse than the others of its class do. Needs `--predictions`.

    Training learns loose boxes, and a right detection in validation may not count as a match.
    """
    for suspect, obj in _suspect_objects(dataset, "bad-box", min_score):
        message = f"{describe(obj)} belongs at {_corners(suspect.box)}, {_evidence(suspect, 'going by')}"
        yield Problem(obj, message, score=round(suspect.score, 3), suggestion=suspect.box)


@rule("label-no-object", help=REVIEW)
def label_no_object(dataset: Dataset, min_score: Share = MIN_SCORES["no-object"]) -> Iterator[Problem]:
    """A box in which nothing was detected, though such objects nearly always are. Needs `--predictions`.

    Training learns background as an object. It may also be a hard object that the model missed, which is
    worth keeping.
    """
    for suspect, obj in _suspect_objects(dataset, "no-object", min_score):
        message = f"{describe(obj)} is on nothing, {_evidence(suspect, 'going by')}"
        yield Problem(obj, message, score=round(suspect.score, 3))


def _suspects(dataset: Dataset, doubt: Doubt, min_score: float) -> list[Suspect]:
    """Return them from the highest score down."""
    every = dataset.doubts.suspects if dataset.doubts else []
    chosen = (suspect for suspect in every if suspect.doubt == doubt and suspect.score >= min_score)
    return sorted(chosen, key=lambda suspect: -suspect.score)


def _suspect_objects(dataset: Dataset, doubt: Doubt, min_score: float) -> Iterator[tuple[Suspect, Object]]:
    seen = set()
    for suspect in _suspects(dataset, doubt, min_score):
        if suspect.row is not None and suspect.row not in seen:
            seen.add(suspect.row)
            yield suspect, Object(dataset, suspect.row)


def _evidence(suspect: Suspect, preposition: str) -> str:
    """Round the score from the finding's own, as the review page does."""
    return f"{preposition} {WITNESSES[suspect.witness]} (score {round(suspect.score, 3):.2f})"


def _corners(box: Box | None) -> str:
    xmin, ymin, xmax, ymax = map(number, box or ())
    return f"pixels ({xmin}, {ymin}) to ({xmax}, {ymax})"
