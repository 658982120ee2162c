"""Code actions. Every edit is made from the current text, and names the version that it was made for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lastcall.engine.analysis import Analysis, Finding
from lastcall.engine.fixall import Wanted, all_fixes, fix_all, fixes_on_save, safe_fixes
from lastcall.engine.ignores import comment_above, ignoring
from lastcall.lsp.diagnostics import diagnostic
from lastcall.lsp.session import Session
from lastcall.model import Change, Fix, Withheld
from lastcall.text import Edit, Span

QUICK_FIX = "quickfix"
FIX_ALL = "source.fixAll.lastcall"


@dataclass(frozen=True)
class Actions:
    session: Session
    versioned_edits: bool
    resolves_edits: bool
    shows_disabled: bool

    def offered(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        uri, only = params.text_document.uri, params.context.only
        analysis = self.session.analysis(uri)
        if analysis is None:
            return []
        actions: list[types.CodeAction] = []
        if _is_wanted(QUICK_FIX, only):
            findings = _findings_at(analysis, self.session.span(analysis.document.text, params.range))
            actions += self._quick_fixes(uri, analysis, findings)
        may_fix = any(f.rule.fix == "safe" and f.rule.has_change and f.evidence == "proven" for f in analysis.findings)
        if may_fix and _is_wanted(FIX_ALL, only):
            action = types.CodeAction("Apply all safe Lastcall fixes", FIX_ALL, data={"scope": "file"})
            # A request for this kind alone comes from a save, which should not wait for a second round trip.
            actions += self._completed(uri, action, lazily=not only)
        return actions

    def resolved(self, action: types.CodeAction) -> types.CodeAction:
        data = action.data if isinstance(action.data, dict) else {}
        if action.edit or "uri" not in data:
            return action
        opened = self.session.documents.get(data["uri"])
        changes = self._changes(data) if opened and opened.version == data.get("version") else None
        if changes is None:
            message = "The document changed after the fix was offered. Ask for it again."
            raise JsonRpcException(message, types.LSPErrorCodes.ContentModified.value)
        action.edit = self.workspace_edit(changes)
        return action

    def workspace_edit(self, changes: Sequence[Change]) -> types.WorkspaceEdit:
        session = self.session
        edits = {
            change.path: [types.TextEdit(session.range(change.before, e.span), e.text) for e in change.edits]
            for change in changes
        }
        if not self.versioned_edits:
            return types.WorkspaceEdit(changes={session.uri_of(path): found for path, found in edits.items()})
        versioned = []
        for path, found in edits.items():
            opened = session.opened_at(path)
            name = types.OptionalVersionedTextDocumentIdentifier(
                session.uri_of(path), opened.version if opened else None
            )
            versioned.append(types.TextDocumentEdit(name, list(found)))
        return types.WorkspaceEdit(document_changes=versioned)

    def _quick_fixes(self, uri: str, analysis: Analysis, findings: list[Finding]) -> Iterator[types.CodeAction]:
        # One rewrite may answer several findings, as with the fields of one call.
        by_fix: dict[object, list[Finding]] = {}
        for finding in findings:
            fix = analysis.fix(finding)
            by_fix.setdefault(fix.changes if isinstance(fix, Fix) else fix, []).append(finding)
        for group in by_fix.values():
            yield from self._fix_action(uri, analysis, group)
        for code, finding in {finding.rule.code: finding for finding in findings}.items():
            grade = analysis.grade(finding)
            others = (f for f in analysis.findings if f.rule.code == code and f is not finding)
            if grade and any(others):
                title = f"Fix every {code} in this file" + (" (review)" if grade == "review" else "")
                data = {"scope": "rule", "rule": code, "grade": grade}
                yield from self._completed(uri, types.CodeAction(title, QUICK_FIX, data=data))
        comments = {found: None for finding in findings for found in _comments_for(analysis, finding)}
        for title, edit in comments:
            change = Change(analysis.document.path, analysis.document.text, (edit,))
            yield types.CodeAction(title, QUICK_FIX, edit=self.workspace_edit([change]))

    def _fix_action(self, uri: str, analysis: Analysis, findings: list[Finding]) -> Iterator[types.CodeAction]:
        first = findings[0]
        fix = analysis.fix(first)
        marks = [diagnostic(self.session, analysis.document.text, finding) for finding in findings]
        if isinstance(fix, Fix):
            is_safe = fix.grade == "safe"
            data = {"scope": "finding", "rule": first.rule.code, "span": list(first.span)}
            title = fix.title if is_safe else f"{fix.title} (review)"
            action = types.CodeAction(title, QUICK_FIX, marks, is_preferred=is_safe or None, data=data)
            yield from self._completed(uri, action)
        elif isinstance(fix, Withheld) and fix.places and self.shows_disabled:
            chain = " → ".join(place.label for place in fix.places)
            reason = types.CodeActionDisabled(f"{fix.reason} ({chain})")
            yield types.CodeAction(f"Cannot fix {first.symbol} here", QUICK_FIX, marks, disabled=reason)

    def _completed(self, uri: str, action: types.CodeAction, lazily: bool = True) -> Iterator[types.CodeAction]:
        action.data = {**(action.data or {}), "uri": uri, "version": self.session.documents[uri].version}
        if lazily and self.resolves_edits:
            yield action
        elif changes := self._changes(action.data):
            action.edit, action.data = self.workspace_edit(changes), None
            yield action

    def _changes(self, data: dict[str, Any]) -> Sequence[Change] | None:
        analysis = self.session.analysis(data["uri"])
        if analysis is None:
            return None
        if data.get("scope") == "finding":
            same = (f for f in analysis.findings if [f.rule.code, list(f.span)] == [data["rule"], data["span"]])
            return next((fix.changes for fix in map(analysis.fix, same) if isinstance(fix, Fix)), None)
        wanted = _one_rule(data["rule"], data["grade"]) if data.get("scope") == "rule" else fixes_on_save
        return fix_all(self.session.workspace.fork(), [analysis.document.path], wanted).changes


def _is_wanted(kind: str, only: Sequence[str] | None) -> bool:
    return not only or any(kind == prefix or kind.startswith(f"{prefix}.") or not prefix for prefix in only)


def _one_rule(code: str, grade: str) -> Wanted:
    has_fix = safe_fixes if grade == "safe" else all_fixes
    return lambda analysis, finding: finding.rule.code == code and has_fix(analysis, finding)


def _findings_at(analysis: Analysis, span: Span) -> list[Finding]:
    """Those under the cursor or selection, or else those on its line."""
    line = analysis.document.text.line_around(span.start)
    under = [finding for finding in analysis.findings if finding.span.touches(span)]
    return under or [finding for finding in analysis.findings if finding.span.touches(line)]


def _comments_for(analysis: Analysis, finding: Finding) -> Iterator[tuple[str, Edit]]:
    rule, document = finding.rule, analysis.document
    if rule.ignorable and (edit := ignoring(document, finding.span, rule.code)):
        yield f"Ignore {rule.code} on this line", edit
    if rule.todo and finding.match and analysis.grade(finding) is None:
        start = finding.match.call.node.start_byte if finding.match.call else finding.span.start
        marker, line = rule.todo.partition(":")[0], document.text.line_of(start)
        is_marked = marker in document.text[document.text.line_span(max(line - 1, 0))]
        if not is_marked and (edit := comment_above(document, start, " ".join(rule.todo.split()))):
            yield f"Mark this call with {marker}", edit
