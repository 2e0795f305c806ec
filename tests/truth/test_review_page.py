"""The review page of the HTML report."""

import json

from dslint.reports import html
from tests import build
from tests.build import check
from tests.command import dslint
from tests.reports.test_html_browser import browser, expect, visit  # noqa: F401
from tests.truth import worlds

TRUE = worlds.true_scenes()
MARKUP = '</label><b id="injected">"dog"'


def test_from_a_suspect_to_an_applied_fix(tmp_path, visit):  # noqa: F811
    scenes = worlds.with_faults(TRUE)
    root = build.yolo(tmp_path / "data", scenes)
    (root / "data.yaml").write_text(f"val: images/val\nnames: [cat, '{MARKUP}']\n")
    dslint("check", root, "--predictions", worlds.save_rows(tmp_path, TRUE), "--report", tmp_path / "r.html")
    page = visit(tmp_path / "r.html")
    cards = page.locator(".suspect")
    scores = [float(card.locator("b").first.inner_text()) for card in cards.all()]
    assert len(scores) == 4 and scores == sorted(scores, reverse=True)
    expect(page.locator("#injected")).to_have_count(0)
    expect(page.locator(".galleries h3")).to_have_count(2)

    page.get_by_label("Add a").check()
    page.get_by_label("Kind of fault").select_option("label-wrong-class")
    expect(page.locator(".suspect:visible svg.crop")).to_have_count(7)  # itself, and three of each class
    page.get_by_label("Change it to").check()
    expect(page.locator("#review output")).to_have_text("2 ticked")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save the ticked").click()
    download.value.save_as(tmp_path / download.value.suggested_filename)

    page.locator('a[href="#review"]').first.click()
    page.reload()
    expect(page.locator("#review output")).to_have_text("2 ticked")

    assert dslint("fix", root, "--accept", "accepted.json", cwd=tmp_path).status == 0
    left = worlds.suspects(check(root, predictions=tmp_path / "rows"))
    assert left == [("label-bad-box", "s03"), ("label-no-object", "s04")]


def test_a_review_is_saved_from_a_notebook(tmp_path, visit):  # noqa: F811
    root = build.yolo(tmp_path / "data", worlds.with_faults(TRUE))
    report = check(root, predictions=worlds.save_rows(tmp_path, TRUE))
    (tmp_path / "cell.html").write_text(report._repr_html_(), encoding="utf-8")
    page = visit(tmp_path / "cell.html", ready="iframe")
    frame = page.frame_locator("iframe")
    frame.get_by_label("Change it to").check()
    with page.expect_download() as download:
        frame.get_by_role("button", name="Save the ticked").click()
    assert len(json.loads(download.value.path().read_bytes())["accepted"]) == 1


def test_there_is_no_review_without_evidence(tmp_path):
    assert 'id="review"' not in html.render(check(build.voc(tmp_path, build.scenes())))
