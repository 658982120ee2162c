"""Lastcall's own requests. docs/protocol.md describes them."""

from collections.abc import Iterator
from functools import partial

from lsprotocol import types
from msgspec import Struct
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from lastcall.analysis.fix_all import all_fixes, fix_all, safe_fixes
from lastcall.lsp import jobs
from lastcall.lsp.actions import outdated_error
from lastcall.lsp.children import run_in_child
from lastcall.lsp.deadlines import deadlines
from lastcall.lsp.marks import Json
from lastcall.lsp.protocol import checked
from lastcall.lsp.session import Session
from lastcall.lsp.state import ServerState
from lastcall.model import FileEdits, LastcallError
from lastcall.packs.rules import Rule
from lastcall.report.pages import fix_label, life_cycle, rule_page
from lastcall.syntax import CODE_TYPES


class _DeadlinesParams(Struct):
    wait: bool = True


class _FixParams(Struct):
    uri: str | None = None
    review: bool = False


class _ExplainParams(Struct):
    rule: str


def add_requests(server: ServerState) -> None:
    session = server.session

    @server.feature("lastcall/deadlines")
    async def list_deadlines(params: Json) -> Json:
        server.catch_up()
        if checked(params, _DeadlinesParams).wait:
            if not server.client_watches_files:
                server.diagnostics.scan.request()
            await server.diagnostics.scan.settled()
        summary = server.diagnostics.announced = server.diagnostics.summary()
        found = deadlines(summary.marks, session.rules().by_pack_name, session.workspace.options.today)
        return found | {"environments": summary.environments}

    @server.feature("lastcall/fixes")
    async def fixes(params: Json) -> Json | None:
        asked = checked(params, _FixParams)
        server.catch_up()
        if asked.uri is None:
            return await _fix_workspace(server, asked.review)
        return await server.answer(asked.uri, partial(_fix_document, server, asked.uri, asked.review))

    @server.feature("lastcall/rules")
    def list_rules(_params: Json) -> list[Json]:
        today = session.workspace.options.today
        rules = session.rules().by_code | {rule.code: [rule] for rule in _library_rules(session)}
        return [
            {"rule": code, "deadline": life_cycle(cases[0], today), "fix": fix_label(cases)}
            for code, cases in rules.items()
        ]

    @server.feature("lastcall/explain")
    async def explain(params: Json) -> types.MarkupContent:
        code, rules = checked(params, _ExplainParams).rule, session.rules()
        cases = rules.cases(code) or [rule for rule in _library_rules(session) if rule.code == code][:1]
        pages = [rule_page(cases, session.workspace.options.today)] if cases else []
        users = [path for path, marks in server.diagnostics.scan.marks.items() if any(m.rule == code for m in marks)]
        if users and not pages:
            await run_in_child(pages.append, jobs.explain, session.job(), users[0], code)
        if not pages:
            raise JsonRpcInvalidParams(f'No rule is named "{code}".{rules.suggestion(code)}')
        return types.MarkupContent(types.MarkupKind.Markdown, pages[0])


def _library_rules(session: Session) -> list[Rule]:
    """A library's notice becomes a rule only where it is found. These are the ones in the open documents."""
    analyses = filter(None, map(session.analysis, session.documents))
    return [found.rule for each in analyses for found in each.findings if found.rule.pack not in each.rules.packs]


def _fix_document(server: ServerState, uri: str, review: bool) -> Json | None:
    analysis = server.session.analysis(uri)
    if analysis is None:
        return None
    wanted = all_fixes if review else safe_fixes
    changes = fix_all(server.session.workspace.fork(), [analysis.document.path], wanted).changes
    return server.actions.edits.workspace_edit(changes) if changes else None


async def _fix_workspace(server: ServerState, review: bool) -> Json | None:
    session, writer = server.session, server.actions.edits
    results: list[FileEdits | jobs.Linked] = []
    try:
        await run_in_child(results.append, jobs.fix, session.job(), review)
        changes = [each for each in results if isinstance(each, FileEdits)]
        if any(session.workspace.files.text(each.path).data != each.before.data for each in changes):
            raise outdated_error()
    except LastcallError as error:
        raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed.value) from None

    def locations(fix: jobs.Linked) -> Iterator[Json]:
        for change in fix.changes:
            for uri, edits in writer.text_edits(change):
                is_code = change.path.suffix in CODE_TYPES
                yield from ({"uri": uri, "range": edit["range"], "isCode": is_code} for edit in edits)

    if not changes:
        return None
    linked = [{"title": each.title, "edits": [*locations(each)]} for each in results if isinstance(each, jobs.Linked)]
    return writer.workspace_edit(changes) | ({"linked": linked} if linked else {})
