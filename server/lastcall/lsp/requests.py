"""Lastcall's own requests. docs/protocol.md describes them."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from types import ModuleType

from lsprotocol import types
from msgspec import Struct
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from lastcall.analysis.fix_all import all_fixes, fix_all, safe_fixes
from lastcall.lsp import jobs
from lastcall.lsp.actions import outdated_error
from lastcall.lsp.cautions import read_only_reason
from lastcall.lsp.children import run_in_child
from lastcall.lsp.deadlines import deadlines
from lastcall.lsp.links import Linked
from lastcall.lsp.marks import Json
from lastcall.lsp.progress import ProgressBar
from lastcall.lsp.protocol import checked
from lastcall.lsp.session import Session
from lastcall.lsp.state import ServerState
from lastcall.model import FileEdits, LastcallError
from lastcall.packs.rules import Rule
from lastcall.report.pages import fix_label, life_cycle, rule_page
from lastcall.syntax import CODE_TYPES
from lastcall.workspace.upgrades.store import LATEST


class _DeadlinesParams(Struct):
    wait: bool = True


class _FixParams(Struct):
    uri: str | None = None
    review: bool = False


class _ExplainParams(Struct):
    rule: str


class _UpgradeParams(Struct, rename="camel"):
    name: str = ""
    version: str = LATEST
    work_done_token: int | str | None = None


def add_requests(server: ServerState) -> None:
    session = server.session
    _add_upgrades(server)

    @server.feature("lastcall/deadlines")
    async def list_deadlines(params: Json) -> Json:
        server.catch_up()
        if checked(params, _DeadlinesParams).wait:
            if not server.client_watches_files:
                server.diagnostics.scan.request()
            await server.diagnostics.scan.settled()
        overview = server.diagnostics.announced = await server.protocol.giving_way(server.diagnostics.overview)
        found = deadlines(overview.marks, session.rules().by_pack_name, session.workspace.options.today)
        unchecked = [asdict(each) for each in overview.unchecked]
        return found | {
            "environments": overview.environments,
            "unchecked": unchecked,
            "isChecking": overview.is_checking,
        }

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


def _add_upgrades(server: ServerState) -> None:
    """The client sends these only on its user's word, since all but the first use the network."""
    session = server.session

    @server.feature("lastcall/dependencies")
    async def dependencies(_params: Json) -> object:
        return await _in_child(server, None, _upgrade_jobs().dependencies, session.encoding)

    @server.feature("lastcall/versions")
    async def versions(params: Json) -> object:
        return await _in_child(server, None, _upgrade_jobs().versions, checked(params, _UpgradeParams).name)

    @server.feature("lastcall/download")
    async def download(params: Json) -> object:
        asked = checked(params, _UpgradeParams)
        fetched = await _in_child(server, asked.work_done_token, _upgrade_jobs().download, asked.name, asked.version)
        server.catch_up()
        return fetched

    @server.feature("lastcall/outdated")
    async def outdated(params: Json) -> object:
        token = checked(params, _UpgradeParams).work_done_token
        return await _in_child(server, token, _upgrade_jobs().bumps, session.encoding)


def _upgrade_jobs() -> ModuleType:
    # Most sessions never need it, and it would slow the start.
    from lastcall.lsp import upgrade_jobs

    return upgrade_jobs


async def _in_child(
    server: ServerState, token: int | str | None, job: Callable[..., Iterator[object]], *arguments: object
) -> object:
    """The one result of a function in `upgrade_jobs`. Its progress is reported if the client gave a token."""
    bar, results = ProgressBar(server.protocol, token), []

    def take(result: object) -> None:
        if not isinstance(result, jobs.Progress):
            results.append(result)
        elif token is not None:
            bar.report(*result)

    try:
        await run_in_child(take, job, server.session.job(), *arguments)
    except LastcallError as error:
        raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed.value) from None
    finally:
        bar.end()
    return results[0]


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
    if len(changes) > 1 and (reason := read_only_reason(changes)):
        raise JsonRpcException(reason, types.LSPErrorCodes.RequestFailed.value)
    return server.actions.edits.workspace_edit(changes) if changes else None


async def _fix_workspace(server: ServerState, review: bool) -> Json | None:
    session, writer = server.session, server.actions.edits
    results: list[FileEdits | Linked | str] = []
    try:
        await run_in_child(results.append, jobs.fix, session.job(), review)
        changes = [each for each in results if isinstance(each, FileEdits)]
        if any(session.workspace.files.text(each.path).data != each.before.data for each in changes):
            raise outdated_error()
    except LastcallError as error:
        raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed.value) from None

    for note in results:
        if isinstance(note, str):
            server.protocol.warn(note)
    if not changes:
        return None
    uris = {change.path: [uri for uri, _ in writer.text_edits(change)] for change in changes}

    def described(fix: Linked) -> Json:
        edits = [
            {"uri": uri, "range": edit["range"], "isCode": change.path.suffix in CODE_TYPES}
            for change in fix.changes
            for uri, own in writer.text_edits(change)
            for edit in own
        ]
        return {"title": fix.title, "edits": edits, "needs": [uri for path in fix.needs for uri in uris[path]]}

    linked = [described(each) for each in results if isinstance(each, Linked)]
    return writer.workspace_edit(changes) | ({"linked": linked} if linked else {})
