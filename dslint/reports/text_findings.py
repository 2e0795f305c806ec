"""The text report's middle: what is wrong, one group to a rule."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from dslint.engine.instances import image_words
from dslint.model.problem import POLICY
from dslint.model.report import Finding, Location
from dslint.model.rule import Rule
from dslint.model.wording import count
from dslint.reports.outline import line_start, message
from dslint.reports.text_page import Page
from dslint.storage import paths

SHOWN = 5  # instances of one rule
MOST_IN_FULL = SHOWN + 1  # "and 1 more" would take as much room
SHOWN_RELATED = 2
SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|\n\n")


def write_findings(
    page: Page, findings: Iterable[Finding], rules: Mapping[str, Rule], *, verbose: bool
) -> None:
    groups: dict[tuple[str, str], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.severity, finding.rule), []).append(finding)
    for (_, name), group in groups.items():
        page.gap()
        _write_group(page, group, rules.get(name), verbose=verbose)


def _write_group(page: Page, group: Sequence[Finding], rule: Rule | None, *, verbose: bool) -> None:
    first = group[0]
    instances = sum(finding.count for finding in group)
    size = f"{instances:,}" if instances == len(group) else f"{instances:,} in {count(len(group), 'finding')}"
    page.line(f"{first.severity}: {first.rule}" + (f" ({size})" if instances > 1 else ""), first.severity)
    shown = group if verbose else _examples(group)
    for finding in shown:
        page.titled(f"{_where(finding, finding.column)}:", _words(finding, verbose), "bold", indent=2)
        if verbose:
            _write_all_related(page, finding)
        else:
            _write_some_related(page, finding)
    if len(shown) < len(group):
        page.line(f"... and {instances - sum(finding.count for finding in shown):,} more", "dim", indent=2)
    effects = [effect_of(finding, rule) for finding in shown]
    _write_each_once(page, "effect:", (effect and effect.removesuffix(".") + "." for effect in effects))
    _write_each_once(page, "remedy:", (finding.help for finding in shown))
    _write_each_once(page, "fix:   ", [_fixes(group)])


def _examples(group: Sequence[Finding]) -> Sequence[Finding]:
    """A few, from every dataset and every kind of the fault before a second of any. High scores win."""
    if len(group) <= MOST_IN_FULL:
        return group
    seen: Counter[tuple[str, str]] = Counter()
    turns = []
    for index, finding in sorted(enumerate(group), key=lambda pair: -(pair[1].score or 0)):
        kind = finding.dataset, finding.problem.case
        seen[kind] += 1
        turns.append((seen[kind], -finding.count, index))
    return [group[index] for index in sorted(index for *_, index in sorted(turns)[:SHOWN])]


def _words(finding: Finding, verbose: bool) -> str:
    words = message(finding)
    return words + image_words(finding, words, verbose)


def _write_all_related(page: Page, finding: Finding) -> None:
    for place in finding.related:
        words = message(finding, place.message) if place.message else ""
        where = _where(place, place.column) + (words and ": ")
        page.line(f"see also {where}{words}{image_words(place, words, verbose=True)}", "dim", indent=4)


def _write_some_related(page: Page, finding: Finding) -> None:
    # A whole file that the message names is not named again.
    places = (p for p in finding.extent.first_related if p.line or paths.name(p.path) not in finding.message)
    lines = dict.fromkeys(
        _where(place) + ("" if place.image == finding.image else image_words(place, "", verbose=False))
        for place in places
    )
    for line in [line for line in lines if line != _where(finding)][:SHOWN_RELATED]:
        page.line(f"see also {line}", "dim", indent=4)


def _write_each_once(page: Page, label: str, texts: Iterable[str]) -> None:
    for index, text in enumerate(filter(None, dict.fromkeys(texts))):
        page.labelled(" " * len(label) if index else label, text, "dim", indent=2)


def _fixes(group: Sequence[Finding]) -> str:
    fixes = [finding.fix for finding in group if finding.fix]
    if len({(fix.summary, fix.safe) for fix in fixes}) == 1 and len(fixes) == len(group):
        return f"{fixes[0].summary} ({fixes[0].safety})"
    kinds = sorted(Counter(fix.safety for fix in fixes).items())
    return " and ".join(count(n, f"{safety} fix") for safety, n in kinds)


def _where(place: Finding | Location, column: int | None = None) -> str:
    return ":".join(str(part) for part in (line_start(place.path), place.line, place.line and column) if part)


def effect_of(finding: Finding, rule: Rule | None) -> str:
    """Return what the trainer does with a finding, or else what its problem or its rule says."""
    own = finding.effect or finding.problem.effect
    if own or rule is None or finding.problem.case == POLICY:
        return own or ""
    return " ".join(SENTENCE_END.split(rule.explanation.strip(), maxsplit=1)[0].split())
