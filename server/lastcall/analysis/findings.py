"""Checks one document. Findings are made at once; a fix only when someone asks for it."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property, partial
from string import Template

from lastcall.analysis.ignores import Ignore, ignores_in
from lastcall.analysis.policy import Policy, covers, is_pattern
from lastcall.deprecations.code_matches import code_matches
from lastcall.deprecations.context import Context, Functions, Match
from lastcall.deprecations.drafts import Draft
from lastcall.deprecations.lifecycle import deadline, severity_of, status_of
from lastcall.deprecations.manifest_matches import manifest_matches, may_be_manifest_of
from lastcall.deprecations.notices.known import LibraryUse
from lastcall.deprecations.notices.rules import match_of
from lastcall.deprecations.recorded.matches import is_recorded, recorded_matches
from lastcall.fixes.fixer import Fixer, Verified
from lastcall.interruptions import checkpoint
from lastcall.model import Evidence, Fix, Grade, LastcallError, Problem, Severity, Status, Unchecked, Withheld
from lastcall.packs.rules import Pack, Rule
from lastcall.packs.ruleset import RuleSet, index_of
from lastcall.packs.symbols import last_name
from lastcall.project.facts import Project
from lastcall.syntax.document import Document, check_size, span_of
from lastcall.syntax.manifest.base import Manifest
from lastcall.syntax.source import Source
from lastcall.text import Span

UNUSED_IGNORE = "lastcall/unused-ignore"

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Finding:
    rule: Rule
    span: Span
    symbol: str
    message: str
    severity: Severity
    status: Status
    evidence: Evidence = "proven"
    match: Match | None = None


class Analysis:
    """`problems` are what kept the document, or one rule in it, from being checked."""

    def __init__(
        self,
        document: Document,
        rules: RuleSet,
        functions: Functions,
        project: Project,
        policy: Policy,
        today: date,
        library_uses: Sequence[LibraryUse] = (),
    ) -> None:
        self.document = document
        self.rules = rules
        self.project = project
        self.policy = policy
        self.today = today
        self.problems: list[Problem] = []
        self.unchecked: list[Unchecked] = []
        self.findings: list[Finding] = []
        self._ignored: list[Finding] = []
        self._ignores: list[Ignore] = []
        try:
            check_size(len(document.text.data))
            packs = packs_about(document, rules, project)
            if isinstance(document, Manifest):
                self._note_syntax_fault(document, packs)
            ignores = self._ignores = ignores_in(document)
            is_wanted = partial(_is_wanted, policy, ignores)
            context_for = cache(lambda pack: Context(document, index_of(pack), project, functions, is_wanted))
            matches = [match for pack in packs for match in self._checked_all(_matches(context_for(pack)))]
            if library_uses and isinstance(document, Source):
                covered = {place for match in matches for place in _places(match)}
                unmatched = (use for use in library_uses if use.span not in covered and not is_recorded(use))
                from_libraries = filter(None, (match_of(use, document, context_for) for use in unmatched))
                matches += _uncovered(list(self._checked_all(from_libraries)), covered, rules)
                matches += list(recorded_matches(library_uses, document, context_for, matches))
            if isinstance(document, Source):
                self._note_unparsed_code(document, packs)
            found = list(map(self._finding, matches))
            # Where several cases of a rule apply, the first wins.
            unique = {(finding.span, finding.rule.code): finding for finding in reversed(found)}
            shown = self._without_ignored([unique[key] for key in sorted(unique)], ignores)
            self.findings = [finding for finding in shown if policy.is_selected(finding.rule)]
            self._ignored += [finding for finding in shown if policy.is_switched_off(finding.rule)]
        except LastcallError as error:
            self.problems.append(Problem(document.path, f"Not checked. {error}"))

    @property
    def last_days(self) -> set[date]:
        """The days after which the result is another. Until then, only a message's count of the days left changes."""
        days = [*(ignore.last_day for ignore in self._ignores), *(each.rule.removed_after for each in self.findings)]
        return set(filter(None, days))

    def fix(self, finding: Finding) -> Fix | Withheld | None:
        """None if the rule only gives advice."""
        outcome = self._outcome(finding)
        return outcome.fix if isinstance(outcome, Verified) else outcome

    def grade(self, finding: Finding) -> Grade | None:
        fix = self.fix(finding)
        return fix.grade if isinstance(fix, Fix) else None

    def reasons(self, finding: Finding) -> tuple[str, ...]:
        """Why the fix needs review, or is withheld."""
        fix = self.fix(finding)
        return fix.review_reasons if isinstance(fix, Fix) else (fix.reason,) if fix else ()

    def draft(self, finding: Finding) -> Draft | None:
        outcome = self._outcome(finding)
        return outcome.draft if isinstance(outcome, Verified) else None

    def _outcome(self, finding: Finding) -> Verified | Withheld | None:
        return self._fixer.outcome(finding.match) if finding.match else None

    @cached_property
    def _fixer(self) -> Fixer:
        shown, ignored = ([each.match for each in found if each.match] for found in (self.findings, self._ignored))
        return Fixer(shown, ignored, self._failure)

    def _note_syntax_fault(self, manifest: Manifest, packs: list[Pack]) -> None:
        fault = manifest.syntax_fault()
        if fault and any(may_be_manifest_of(pack, manifest) for pack in packs):
            self.problems.append(Problem(manifest.path, fault.message, line=fault.line))

    def _note_unparsed_code(self, source: Source, packs: list[Pack]) -> None:
        """A file that nothing had to parse, and that names no pack's module, has no use whatever its syntax."""
        names_module = source.language == "python" and any(
            source.words_among(index_of(pack).module_words) for pack in packs
        )
        if (source.is_parsed or names_module) and (line := source.unparsed_line()):
            message = f"{source.path.name} does not parse from line {line}, so uses after that may be missed."
            self.unchecked.append(Unchecked("file", str(source.path), message))

    def _checked_all(self, matches: Iterable[Match]) -> Iterator[Match]:
        for match in matches:
            checkpoint()
            for checked in self._checked(match):
                yield checked
                if checked.fallback and checked.rule.on_fallback:
                    forbidden = self.rules.cases(f"{checked.rule.pack.name}/{checked.rule.on_fallback}")
                    successor = "".join(checked.rule.successors(checked.symbol)[:1])
                    for rule in forbidden[:1]:
                        message = Template(rule.message).safe_substitute(new=successor)
                        yield checked.but(rule=rule, fallback=False, message=message)

    def _checked(self, match: Match) -> list[Match]:
        if match.rule.check is None:
            return [match]
        try:
            return list(match.context.functions.checks[match.rule.check](match))
        except LastcallError:
            raise
        except Exception as error:
            self._failure(match.rule, error)
            return []

    def _failure(self, rule: Rule, error: Exception) -> str:
        """A failing rule costs only its own finding."""
        log.debug("%s failed in %s", rule.code, self.document.path, exc_info=error)
        message = f"The rule {rule.code} failed here, which is a bug in Lastcall: {error!r}."
        self.problems.append(Problem(self.document.path, message))
        return message

    def _finding(self, match: Match) -> Finding:
        rule = match.rule
        versions = match.context.project.versions(rule.pack)
        new = last_name(rule.renamed(match.symbol) or "")
        text = Template(match.message or rule.message).safe_substitute(name=match.name, new=new)
        message = ": ".join(filter(None, [deadline(rule, self.today, versions), " ".join(text.split())]))
        is_harmless = match.fallback and not rule.on_fallback
        severity = match.severity or self.policy.severity_of(rule) or severity_of(rule, self.today, versions)
        status = status_of(rule, self.today, versions)
        return Finding(
            rule,
            match.span,
            match.name,
            message,
            "hint" if is_harmless else severity,
            status,
            match.evidence,
            match,
        )

    def _without_ignored(self, findings: list[Finding], ignores: list[Ignore]) -> list[Finding]:
        if not ignores:
            return findings
        by_line: dict[int, list[Ignore]] = {}
        for ignore in ignores:
            by_line.setdefault(ignore.line, []).append(ignore)
        shown: list[Finding] = []
        for finding in findings:
            hidden = False
            for ignore in by_line.get(self.document.text.line_of(finding.span.start), ()):
                named = {name for name in ignore.codes if covers(name, finding.rule.code)}
                ignore.used |= named
                hidden = hidden or (bool(named) and ignore.is_active(self.today))
            (self._ignored if hidden else shown).append(finding)
        # In half-typed code a finding may only be out of sight.
        if not self.document.root.has_error:
            shown += [finding for ignore in ignores for finding in self._faults(ignore)]
        return sorted(shown, key=lambda finding: finding.span)

    def _faults(self, ignore: Ignore) -> Iterator[Finding]:
        faults = {}
        if ignore.until is not None and ignore.last_day is None:
            faults[ignore.until] = f'This comment hides nothing: "{ignore.until}" is not a date such as 2027-03-31.'
        for code in ignore.codes:
            if code in ignore.used or is_pattern(code) or self.rules.may_be_notice(code):
                # A library's finding may only be missing because the library is not installed here.
                continue
            if not self.rules.has(code):
                hint = self.rules.suggestion(code)
                faults[code] = f'This comment hides nothing: no rule is named "{code}".{hint}'
            else:
                faults[code] = f"This comment no longer hides a finding of {code}. Remove it."
        for rule in self.rules.cases(UNUSED_IGNORE):
            severity = self.policy.severity_of(rule) or severity_of(rule, self.today)
            for symbol, message in faults.items():
                yield Finding(rule, ignore.span, symbol, message, severity, "misuse")


def packs_about(document: Document, rules: RuleSet, project: Project) -> list[Pack]:
    language = document.language if isinstance(document, Source) else None
    return [pack for pack in rules.packs if language in (None, pack.language) and project.applies(pack)]


def _is_wanted(policy: Policy, ignores: list[Ignore], rule: Rule) -> bool:
    """A rule that is off by default is only worth tracing if it is selected, or if a comment may ignore it."""
    return not rule.opt_in or policy.is_selected(rule) or bool(ignores)


def _matches(context: Context) -> Iterable[Match]:
    document = context.document
    return manifest_matches(context, document) if isinstance(document, Manifest) else code_matches(context)


def _places(match: Match) -> set[Span]:
    return {match.span, span_of(match.code.node)} if match.code else {match.span}


def _uncovered(from_libraries: list[Match], covered: set[Span], rules: RuleSet) -> list[Match]:
    """One finding for each use: a pack knows more than a notice, and needs no library to find what it can see."""
    of_packs = [
        match for match in from_libraries if match.rule.pack in rules.packs and covered.isdisjoint(_places(match))
    ]
    covered = covered.union(*map(_places, of_packs))
    notices = (match for match in from_libraries if match.rule.pack not in rules.packs)
    return of_packs + [match for match in notices if covered.isdisjoint(_places(match))]
