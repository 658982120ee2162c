"""Code actions. Every edit is made from the current text, and names the version that it was made for."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from lsprotocol import types
from msgspec import Struct
from pygls.exceptions import JsonRpcException

from lastcall.analysis.findings import UNUSED_IGNORE, Analysis, Finding
from lastcall.analysis.fix_all import Wanted, all_fixes, fix_all, fixes_on_save, is_far_reaching, safe_fixes
from lastcall.analysis.ignores import comment_above, ignoring, unignoring
from lastcall.lsp.cautions import read_only_reason, version_notes
from lastcall.lsp.documents import OpenDocument
from lastcall.lsp.edits import EditWriter
from lastcall.lsp.marks import Json
from lastcall.lsp.protocol import checked
from lastcall.lsp.session import Session
from lastcall.model import FileEdits, Fix, Withheld
from lastcall.text import Edit, Span

QUICK_FIX = "quickfix"
FIX_ALL = "source.fixAll.lastcall"
APPLY_COMMAND = "lastcall.applyAction"


class _Order(Struct):
    """The `data` of an action whose edit is left for later: what to fix, never the edit itself."""

    uri: str
    version: int
    scope: Literal["finding", "rule", "file"]
    rule: str = ""
    span: tuple[int, int] = (0, 0)
    review: bool = False

    def is_for(self, finding: Finding) -> bool:
        """Whether it names the finding, or the finding's rule."""
        return finding.rule.code == self.rule and (self.scope == "rule" or finding.span == self.span)


@dataclass(frozen=True)
class Actions:
    session: Session
    edits: EditWriter
    warn: Callable[[str], None]
    resolves_edits: bool
    shows_disabled: bool

    def offered(self, params: types.CodeActionParams) -> list[Json]:
        uri, only = params.text_document.uri, params.context.only
        analysis = self.session.analysis(uri)
        if analysis is None:
            return []
        findings = _findings_at(analysis, self.session.span(uri, params.range))
        is_automatic = is_cursor_move(params)
        actions: list[Json] = []
        if _is_wanted(QUICK_FIX, only):
            actions += self._quick_fixes(uri, analysis, findings, is_automatic)
            actions += self._comments(analysis, findings)
        if _is_wanted(FIX_ALL, only):
            # A request for this kind alone comes from a save.
            actions += self._fix_all(uri, analysis, findings if is_automatic else analysis.findings, bool(only))
        return actions

    def resolved(self, action: Json) -> Json:
        if "edit" in action or not action.get("data"):
            return action
        order = checked(action["data"], _Order)
        opened = self.session.find(order.uri)
        if opened is None or opened.version != order.version:
            raise outdated_error()
        changes = self._changes(order)
        if isinstance(changes, Withheld):
            raise JsonRpcException(_refusal(changes), types.LSPErrorCodes.RequestFailed.value)
        analysis = self.session.analysis(order.uri)
        fixed = [(analysis, each) for each in analysis.findings if order.is_for(each)] if analysis else []
        data = action["data"] | {"notes": version_notes(fixed)}
        return action | {"edit": self.edits.workspace_edit(changes), "data": data}

    def _fix_all(self, uri: str, analysis: Analysis, findings: list[Finding], is_save: bool) -> Iterator[Json]:
        opened, fixable = self._opened(uri), [each.rule for each in findings if _may_be_safe(each)]
        # A notebook's save asks once for each cell, and the one edit for them all must not be applied twice.
        is_repeat = any(part.uri == uri for part in opened.parts()[1:])
        if not fixable or (is_save and (is_repeat or not self.session.is_in_project(opened))):
            return
        if any(map(analysis.policy.runs_on_save, fixable)):
            action = {"title": "Apply all safe Lastcall fixes", "kind": FIX_ALL}
            # A save should not wait for a second round trip.
            yield from self._completed(action, uri, {"scope": "file"}, lazily=not is_save)
        elif is_save:
            configuration = self.session.workspace.configuration(opened.path.parent)
            for problem in configuration.settings.problems(configuration.rules)[:1]:
                self.warn(f"nothing is fixed on save until {problem.path.name} is mended. {problem.message}")

    def _quick_fixes(self, uri: str, analysis: Analysis, findings: list[Finding], is_automatic: bool) -> Iterator[Json]:
        # One rewrite may answer several findings, as with the fields of one call.
        by_fix: dict[object, list[Finding]] = {}
        for finding in findings:
            if is_automatic and is_far_reaching(finding):
                title = f"Migrate {finding.symbol} and its callers (review)"
                if self.resolves_edits:
                    yield from self._fix_action(uri, analysis, [finding], {"title": title})
            else:
                fix = analysis.fix(finding)
                by_fix.setdefault(fix.changes if isinstance(fix, Fix) else fix, []).append(finding)
        grades: dict[str, str] = {}
        for group in by_fix.values():
            fix = analysis.fix(group[0])
            if isinstance(fix, Fix):
                grades |= {finding.rule.code: fix.grade for finding in group}
                action: Json = {"title": fix.title, "isPreferred": True}
                yield from self._fix_action(
                    uri, analysis, group, action if fix.grade == "safe" else {"title": f"{fix.title} (review)"}
                )
            elif fix and fix.places and self.shows_disabled:
                title = f"Cannot fix {group[0].symbol} here"
                yield {"title": title, "kind": QUICK_FIX, "disabled": {"reason": _refusal(fix)}}
        for code, grade in grades.items():
            is_slow = grade == "review" and is_automatic and not self.resolves_edits
            if sum(finding.rule.code == code for finding in analysis.findings) > 1 and not is_slow:
                title = f"Fix every {code} in this file" + (" (review)" if grade == "review" else "")
                order = {"scope": "rule", "rule": code, "review": grade == "review"}
                yield from self._completed({"title": title, "kind": QUICK_FIX}, uri, order)

    def _fix_action(self, uri: str, analysis: Analysis, findings: list[Finding], action: Json) -> Iterator[Json]:
        opened = self._opened(uri)
        own = [mark for found, mark in zip(analysis.findings, opened.marks, strict=False) if found in findings]
        marks = opened.marks_by_uri(own)[uri]
        order = {"scope": "finding", "rule": findings[0].rule.code, "span": findings[0].span}
        return self._completed(action | {"kind": QUICK_FIX, "diagnostics": [m.diagnostic for m in marks]}, uri, order)

    def _comments(self, analysis: Analysis, findings: list[Finding]) -> Iterator[Json]:
        for title, edit in dict.fromkeys(found for finding in findings for found in _comments_for(analysis, finding)):
            change = FileEdits(analysis.document.path, analysis.document.text, (edit,))
            yield {"title": title, "kind": QUICK_FIX, "edit": self.edits.workspace_edit([change])}

    def _completed(self, action: Json, uri: str, order: Json, lazily: bool = True) -> Iterator[Json]:
        data: Json = order | {"uri": uri, "version": self._opened(uri).version}
        if lazily and self.resolves_edits:
            yield action | {"data": data}
        elif (changes := self._changes(_Order(**data))) and not isinstance(changes, Withheld):
            yield action | {"edit": self.edits.workspace_edit(changes)}

    def _opened(self, uri: str) -> OpenDocument:
        opened = self.session.find(uri)
        assert opened
        return opened

    def _changes(self, order: _Order) -> Sequence[FileEdits] | Withheld:
        analysis = self.session.analysis(order.uri)
        if analysis is None:
            raise outdated_error()
        if order.scope == "finding":
            fix = next(map(analysis.fix, filter(order.is_for, analysis.findings)), None)
            if fix is None:
                raise outdated_error()
            if isinstance(fix, Withheld):
                return fix
            changes: Sequence[FileEdits] = fix.changes
        else:
            wanted = _one_rule(order.rule, order.review) if order.scope == "rule" else fixes_on_save
            changes = fix_all(self.session.workspace.fork(), [analysis.document.path], wanted).changes
        # The editor would save the other files, and leave the fix half done.
        reason = read_only_reason(changes) if len(changes) > 1 else None
        return Withheld(reason) if reason else changes


def is_cursor_move(params: types.CodeActionParams) -> bool:
    """Whether the editor asks by itself, as it does on every move of the cursor. A save names the kind it wants."""
    return params.context.trigger_kind == types.CodeActionTriggerKind.Automatic and not params.context.only


def as_command(action: Json) -> Json:
    """For a client that knows no code action literals. The server applies the edit when the command is run."""
    kept = {key: action[key] for key in ("title", "data", "edit") if key in action}
    return {"title": action["title"], "command": APPLY_COMMAND, "arguments": [kept]}


def outdated_error() -> JsonRpcException:
    message = "A document has changed meanwhile. Ask again."
    return JsonRpcException(message, types.LSPErrorCodes.ContentModified.value)


def _refusal(withheld: Withheld) -> str:
    chain = " → ".join(place.label for place in withheld.places)
    return f"{withheld.reason} ({chain})" if chain else withheld.reason


def _is_wanted(kind: str, only: Sequence[str] | None) -> bool:
    return not only or any(kind == prefix or kind.startswith(f"{prefix}.") or not prefix for prefix in only)


def _may_be_safe(finding: Finding) -> bool:
    """Without working out the fix."""
    rule = finding.rule
    return rule.fix == "safe" and rule.has_change and finding.evidence == "proven" and not is_far_reaching(finding)


def _one_rule(code: str, review: bool) -> Wanted:
    has_fix = all_fixes if review else safe_fixes
    return lambda analysis, finding: finding.rule.code == code and has_fix(analysis, finding)


def _findings_at(analysis: Analysis, span: Span) -> list[Finding]:
    """Those under the cursor or selection, or else those on its line."""
    line = analysis.document.text.line_around(span.start)
    under = [finding for finding in analysis.findings if finding.span.touches(span)]
    return under or [finding for finding in analysis.findings if finding.span.touches(line)]


def _comments_for(analysis: Analysis, finding: Finding) -> Iterator[tuple[str, Edit]]:
    rule, document = finding.rule, analysis.document
    if rule.code == UNUSED_IGNORE and (edit := unignoring(document, finding.span, finding.symbol)):
        yield f"Remove the unused ignore of {finding.symbol}", edit
    has_fix = bool(rule.todo) and analysis.grade(finding) is not None
    # A rule's own marker may take the place of the ignore comment, but only where the marker is offered.
    if (rule.ignorable or has_fix) and (edit := ignoring(document, finding.span, rule.code)):
        yield f"Ignore {rule.code} on this line", edit
    if rule.todo and finding.match and not has_fix:
        start = finding.match.call.node.start_byte if finding.match.call else finding.span.start
        marker, line = rule.todo.partition(":")[0], document.text.line_of(start)
        is_marked = marker in document.text[document.text.line_span(max(line - 1, 0))]
        if not is_marked and (edit := comment_above(document, start, " ".join(rule.todo.split()))):
            yield f"Mark this call with {marker}", edit
