"""Lastcall's own requests. docs/protocol.md describes them."""

from typing import TYPE_CHECKING

from lsprotocol import types
from msgspec import Struct
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from lastcall.engine.fixall import all_fixes, fix_all, safe_fixes
from lastcall.lsp import jobs
from lastcall.lsp.actions import outdated_error
from lastcall.lsp.children import run_in_child
from lastcall.lsp.deadlines import deadlines
from lastcall.lsp.marks import Json
from lastcall.lsp.protocol import checked
from lastcall.lsp.session import path_of
from lastcall.model import Change, LastcallError
from lastcall.report.pages import fix_label, life_cycle, rule_page

if TYPE_CHECKING:
    from lastcall.lsp.server import Server


class _DeadlinesParams(Struct):
    wait: bool = True


class _FixParams(Struct):
    uri: str | None = None
    review: bool = False


class _ExplainParams(Struct):
    rule: str


def add_requests(server: "Server") -> None:
    session = server.session

    @server.feature("lastcall/deadlines")
    async def list_deadlines(params: Json) -> Json:
        server.catch_up()
        if checked(params, _DeadlinesParams).wait:
            if not server.client_watches_files:
                server.diagnostics.scan.request()
            await server.diagnostics.scan.settled()
        marks = server.diagnostics.announced = server.diagnostics.everything()
        return deadlines(marks, session.workspace.options.today)

    @server.feature("lastcall/fixes")
    async def fixes(params: Json) -> Json | None:
        asked = checked(params, _FixParams)
        server.catch_up()
        changes: list[Change] = []
        if asked.uri is None:
            try:
                await run_in_child(changes.append, jobs.fix, session.job(), asked.review)
                if any(session.workspace.files.text(each.path).data != each.before.data for each in changes):
                    raise outdated_error()
            except LastcallError as error:
                raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed.value) from None
        elif session.analysis(asked.uri):
            wanted = all_fixes if asked.review else safe_fixes
            changes = fix_all(session.workspace.fork(), [path_of(asked.uri)], wanted).changes
        return server.actions.workspace_edit(changes) if changes else None

    @server.feature("lastcall/rules")
    def list_rules(_params: Json) -> list[Json]:
        today = session.workspace.options.today
        return [
            {"rule": code, "deadline": life_cycle(cases[0], today), "fix": fix_label(cases)}
            for code, cases in session.rules().by_code.items()
        ]

    @server.feature("lastcall/explain")
    def explain(params: Json) -> types.MarkupContent:
        code, rules = checked(params, _ExplainParams).rule, session.rules()
        if code not in rules.by_code:
            raise JsonRpcInvalidParams(f'No rule is named "{code}".{rules.suggestion(code)}')
        page = rule_page(rules.by_code[code], session.workspace.options.today)
        return types.MarkupContent(types.MarkupKind.Markdown, page)
