"""`check --model`. All but the last test use a stand-in, and need no torch."""

import shutil
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

from dslint import DslintError
from dslint.reports import text
from dslint.rules.groups import sample_groups
from dslint.truth import backbone
from dslint.truth.classifier import deal_folds
from tests import build
from tests.build import check, only
from tests.command import dslint
from tests.truth import worlds
from tests.truth.worlds import note, suspects

TRUE = worlds.true_scenes(40)
HAS_EXTRA = all(map(find_spec, backbone.PACKAGES))


@pytest.fixture
def model(monkeypatch):
    model = worlds.ColourModel()
    monkeypatch.setattr("dslint.engine.evidence.open_backbone", lambda name: model)
    return model


def flipped(scenes, *indexes):
    scenes = list(scenes)
    for index in indexes:
        cat, dog = scenes[index].objects
        scenes[index] = worlds.replace(scenes[index], objects=[("dog", *cat[1:]), dog])
    return scenes


def test_wrong_classes_are_found_and_a_recheck_embeds_only_what_changed(tmp_path, model):
    root = build.voc(tmp_path / "data", flipped(TRUE, 1, 9))
    report = check(root, model="default")
    assert suspects(report) == [("label-wrong-class", "s01"), ("label-wrong-class", "s09")]
    assert {f.suggestion for f in report.findings if f.score} == {"cat"} and model.seen == 80

    name, x1, *rest = TRUE[0].objects[0]
    moved = worlds.replace(TRUE[0], objects=[(name, x1 + 1, *rest), TRUE[0].objects[1]])
    archive = shutil.make_archive(tmp_path / "new", "zip", build.yolo(tmp_path / "yolo", [moved, *TRUE[1:]]))
    assert suspects(check(archive, model="default")) == [] and model.seen == 81

    model.digest = b"another model"
    check(root, model="default")
    assert model.seen == 161


def test_the_terminal_shows_the_highest_scores(tmp_path, model):
    report = check(worlds.class_folders(tmp_path, 120, wrong=range(0, 96, 8)), model="default")
    found = [finding for finding in report.findings if finding.score]
    ranked = tuple(worlds.replace(finding, score=0.5 + i / 100) for i, finding in enumerate(found))
    shown = text.render(worlds.replace(report, findings=ranked))
    assert [Path(finding.path).name in shown for finding in ranked] == [False] * 7 + [True] * 5


def test_a_damaged_store_costs_only_time(tmp_path, model, monkeypatch):
    monkeypatch.setenv(
        "DSLINT_CACHE_DIR", str(build.write(tmp_path / "cache", {"vectors-1.sqlite": "x" * 500}))
    )
    root = worlds.class_folders(tmp_path / "data", 60, wrong=(4,))
    for _ in range(2):
        finding = only(check(root, model="default"), "label-wrong-class")
        assert (Path(finding.path).name, finding.suggestion, model.seen) == ("i04.png", "cat", 60)


def test_classes_that_look_the_same_are_said_to_and_nothing_is_flagged(tmp_path, model):
    scenes = worlds.true_scenes(40, dict.fromkeys(build.CLASSES, (90, 200, 90)))
    report = check(
        build.voc(tmp_path, flipped(scenes, 1, 9)),
        model="default",
        rules={"label-wrong-class": {"min-score": 0.01}},
    )
    assert suspects(report) == []
    assert "the classes cannot be told apart out of fold" in note(report, "model")


def test_a_rare_class_and_a_damaged_image_are_named_and_not_flagged(tmp_path, model):
    cat, dog = TRUE[0].objects
    scenes = [
        worlds.replace(TRUE[0], objects=[("fox", *cat[1:]), dog]),
        worlds.replace(TRUE[1], image=TRUE[1].image[:700]),
    ]
    report = check(build.voc(tmp_path, [*scenes, *TRUE[2:]], classes=()), model="default")
    assert suspects(report) == []
    assert "2 labels whose image is missing or damaged" in note(report, "model")
    assert 'the labels of "fox": too few' in note(report, "model")


def test_one_common_class_beside_a_rare_one_is_too_little_to_learn_from(tmp_path, model):
    scenes = [TRUE[0], *(worlds.replace(scene, objects=scene.objects[:1]) for scene in TRUE[1:])]
    assert "two classes must each be in 4" in note(
        check(build.voc(tmp_path, scenes), model="default"), "model"
    )


def test_copies_of_a_picture_cannot_vouch_for_each_other(tmp_path, model):
    grey = worlds.true_scenes(4, {"cat": (150, 40, 90), "dog": worlds.COLOURS["dog"]})[3]
    copies = [worlds.replace(flipped([grey], 0)[0], name=f"c{i:02}") for i in range(4)]
    report = check(build.voc(tmp_path, [*TRUE[4:], *copies]), model="default")
    assert [image for _, image in suspects(report)] == ["c00", "c01", "c02", "c03"]


def test_the_shots_of_a_fixed_camera_are_judged(tmp_path, model):
    room = Image.fromarray(np.random.default_rng(0).integers(0, 255, (12, 12, 3), np.uint8)).resize((96, 96))
    files = {}
    for index in range(60):
        shot, left = room.copy(), 36 + index // 4
        ImageDraw.Draw(shot).rectangle((left, 44, left + 7, 51), worlds.COLOURS[build.CLASSES[index % 2]])
        files[f"{build.CLASSES[(index + (index == 4)) % 2]}/i{index:02}.png"] = build.encode(shot)
    report = check(build.write(tmp_path, files), model="default")
    assert set(sample_groups(report.datasets[0].model).group) == {0}
    assert Path(only(report, "label-wrong-class").path).name == "i04.png"


def test_folds_keep_groups_whole_and_are_even():
    groups = np.random.default_rng(0).integers(0, 200, 2000)
    folds = deal_folds(groups)
    assert all(len(set(folds[groups == group])) == 1 for group in set(groups))
    assert np.ptp(np.bincount(folds)) < 20


def test_it_is_no_config_key_and_needs_pixels(tmp_path, model):
    root = build.voc(tmp_path / "data", TRUE[:3])
    assert "leaves unread" in dslint("check", root, "--model", "default", "--image-check", "headers").err
    assert "too few separate pictures" in dslint("check", root, "--model", "default").out
    build.write(tmp_path, {"dslint.toml": 'model = "default"\n'})
    assert 'unknown key "model"' in dslint("check", root, cwd=tmp_path).err


def test_without_the_extra_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(backbone, "find_spec", lambda package: None)
    with pytest.raises(DslintError, match=r"needs torch and transformers; install the `model` extra"):
        backbone.open_backbone("some/model")


def test_weights_that_can_run_code_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(backbone, "find_spec", lambda package: True)
    build.write(tmp_path, {"config.json": "{}", "pytorch_model.bin": "x"})
    with pytest.raises(DslintError, match=r"has no model\.safetensors"):
        backbone.open_backbone(str(tmp_path))


def test_vectors_that_were_made_in_another_way_are_not_used(tmp_path, monkeypatch):
    monkeypatch.setattr(backbone, "find_spec", lambda package: True)
    build.write(tmp_path, {"config.json": "{}", "model.safetensors": "x"})
    open_anew = backbone.open_backbone.__wrapped__
    before = open_anew(str(tmp_path)).digest
    monkeypatch.setattr(backbone, "RECIPE", b"another")
    assert open_anew(str(tmp_path)).digest != before


@pytest.mark.skipif(not HAS_EXTRA, reason="the `model` extra is not installed")
def test_the_default_model_finds_a_wrong_class(tmp_path):
    report = check(build.voc(tmp_path, flipped(TRUE, 1, 9)), model="default")
    assert suspects(report) == [("label-wrong-class", "s01"), ("label-wrong-class", "s09")]
