"""One text per rule, as its own page and as a hover."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from string import Template
from urllib.parse import urlsplit

from lastcall.analysis.findings import Analysis, Finding
from lastcall.deprecations.lifecycle import deadline
from lastcall.model import Fix, Place, Withheld
from lastcall.packs.rules import Pack, Rule
from lastcall.packs.schema import listed
from lastcall.packs.symbols import last_name
from lastcall.project.facts import Versions
from lastcall.report import markdown
from lastcall.report.diffs import fix_lines
from lastcall.versions import is_older, is_version

_MAX_DIFF_LINES = 30
_MAX_SYMBOLS = 12
_BY_CATALOGUE = {
    "removed": "Removed, in the release that each finding names",
    "deprecated": "Deprecated, with the date that each tag states",
    "outdated": "Notice",
}


def hover(analysis: Analysis, finding: Finding) -> str:
    """The editor shows the message just above this, so it is not repeated."""
    rule, fix = finding.rule, analysis.fix(finding)
    # A popup is small, so the diff comes first.
    blocks = list(_fix_blocks(analysis, rule, fix)) if isinstance(fix, Fix) else []
    if rule.note:
        blocks.append(markdown.prose(Template(rule.note).safe_substitute(name=finding.symbol)))
    if not isinstance(fix, Fix):
        if finding.evidence == "likely":
            blocks.append(f"Found by name only: the value could not be traced to {markdown.inline(rule.pack.title)}.")
        if fix:
            blocks += _withheld_blocks(fix)
        blocks += _example(rule) or _tested_example(rule, finding.symbol)
    return "\n\n".join([*blocks, " · ".join([markdown.code(rule.code), *_provenance(rule)])])


def rule_page(cases: Sequence[Rule], today: date | None, level: int = 1, versions: Versions | None = None) -> str:
    """Without `today` the page holds nothing that changes with the date."""
    blocks = [f"{'#' * level} {markdown.inline(cases[0].code)}"]
    for rule in cases:
        blocks += _case_blocks(rule, today, versions)
    example = next((e for e in cases[0].examples if e.before and e.after), None)
    if example and example.before and example.after and not cases[0].old:
        blocks += _before_and_after(cases[0], example.before, example.after)
    tails = (block for rule in cases for block in [*_example(rule), *_provenance(rule)])
    return "\n\n".join(dict.fromkeys([*blocks, *tails]))


def life_cycle(rule: Rule, today: date | None, versions: Versions | None = None) -> str:
    if rule.catalogue:
        return _BY_CATALOGUE[rule.catalogue]
    if today is None and rule.removed_after and not (rule.is_gone or rule.misuse):
        return f"Last supported day {rule.removed_after}"
    return deadline(rule, today or date.min, versions) or "Cannot work"


def last_check(pack: Pack, day: date | None = None) -> str:
    """When and against which release, as far as the pack says."""
    day, release = day or pack.spec.checked, pack.checked_against
    return " ".join(filter(None, [str(day or ""), release and f"against {release}"]))


def fix_label(cases: Sequence[Rule]) -> str:
    grades = {rule.fix for rule in cases if rule.has_change}
    return "safe" if "safe" in grades else "review" if grades else "manual"


def _case_blocks(rule: Rule, today: date | None, versions: Versions | None) -> Iterator[str]:
    symbols = listed(rule.symbol) + listed(rule.defines) + listed(rule.module)
    symbols += [f"{rule.file}: {key}" for key in listed(rule.key)]
    names = {last_name(symbol) for symbol in listed(rule.symbol) + listed(rule.defines)} or set(listed(rule.module))
    name = "".join(listed(rule.equals)[:1]) or str(rule.arg or (names.pop() if len(names) == 1 else "…"))
    new = {last_name(rule.renamed(symbol) or "") for symbol in listed(rule.symbol)}
    words = {"name": name, "new": new.pop() if len(new) == 1 and all(new) else "…"}
    message = Template(rule.message).safe_substitute(words)
    yield f"**{markdown.inline(life_cycle(rule, today, versions))}.** {markdown.inline(message)}"
    if rule.note:
        yield markdown.prose(Template(rule.note).safe_substitute(words))
    lines = []
    for symbol in symbols[:_MAX_SYMBOLS]:
        renamed = rule.renamed(symbol) if rule.arg is None and not rule.file else None
        lines.append(f"- {markdown.code(symbol)}" + (f" → {markdown.code(renamed)}" if renamed else ""))
    if len(symbols) > _MAX_SYMBOLS:
        lines.append(f"- and {len(symbols) - _MAX_SYMBOLS} more")
    if lines:
        yield "\n".join(lines)
    if rule.has_change:
        grade = "safe where the code allows" if rule.fix == "safe" else "needs review"
        yield f"Fix: {grade}. {markdown.inline(rule.risk or '')}".strip()


def _fix_blocks(analysis: Analysis, rule: Rule, fix: Fix) -> Iterator[str]:
    yield markdown.fenced("\n".join(fix_lines(fix, analysis.document.path, _MAX_DIFF_LINES)), "diff")
    if fix.review_reasons:
        yield "**Review this fix:**"
        yield "\n".join(f"- {markdown.inline(reason)}" for reason in fix.review_reasons)
    elif not analysis.policy.is_trusted(rule):
        yield "This fix does not run on save until `lastcall.trustedPacks` names its pack."
    else:
        yield "This fix is safe, and can run on save." if analysis.policy.runs_on_save(rule) else "This fix is safe."


def _withheld_blocks(withheld: Withheld) -> Iterator[str]:
    yield f"**No fix here.** {markdown.inline(withheld.reason)}"
    if withheld.places:
        yield "\n".join(f"1. {_linked_place(place)}" for place in withheld.places)


def _page_name(address: str) -> str:
    parts = urlsplit(address)
    return parts.path.rstrip("/").rpartition("/")[2] or parts.netloc or "link"


def _linked_place(place: Place) -> str:
    line = place.text.line_of(place.span.start) + 1
    where = f"{place.path.name}:{line}"
    target = markdown.link(where, f"{place.path.as_uri()}#L{line}") if place.path.is_absolute() else f"line {line}"
    return f"{markdown.inline(place.label)} ({target})"


def _example(rule: Rule) -> list[str]:
    return _before_and_after(rule, rule.old, rule.new) if rule.old and rule.new else []


def _tested_example(rule: Rule, symbol: str) -> list[str]:
    """The shortest of the rule's tests that rewrites this name. One about another name would mislead."""
    name = re.compile(rf"\b{re.escape(symbol)}\b")
    rewrites = [
        (each.before, each.after)
        for each in rule.examples
        if each.before and each.after and len(name.findall(each.before)) > len(name.findall(each.after))
    ]
    return _before_and_after(rule, *min(rewrites, key=lambda pair: len(pair[0]))) if rewrites else []


def _before_and_after(rule: Rule, before: str, after: str) -> list[str]:
    language = rule.file.rpartition(".")[2] if rule.file else rule.pack.language
    return [
        f"Before:\n\n{markdown.fenced(before, language)}",
        f"After:\n\n{markdown.fenced(after, language)}",
    ]


def _provenance(rule: Rule) -> list[str]:
    facts = []
    if rule.opt_in:
        facts.append("Off until you select it, or give it a severity")
    if rule.deprecated_in:
        facts.append(markdown.inline(f"Deprecated in {rule.pack.title} {rule.deprecated_in}"))
    if rule.needs:
        newest = rule.pack.checked_against
        is_unchecked = newest is not None and is_version(newest) and is_older(newest, rule.needs, rule.pack.language)
        since = f"Replacement since {rule.pack.title} {rule.needs}"
        facts.append(markdown.inline(f"{since}, in no release that could be checked" if is_unchecked else since))
    if rule.source:
        facts.append(markdown.link(f"Source: {_page_name(rule.source)}", rule.source))
    if checked := last_check(rule.pack, rule.checked):
        facts.append(markdown.inline(f"Checked {checked}"))
    return [" · ".join(facts)] if facts else []
