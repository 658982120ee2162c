"""`lastcall explain`."""

from argparse import Namespace
from pathlib import Path

from rich.markdown import Markdown

from lastcall.cli import terminal
from lastcall.model import LastcallError
from lastcall.packs.rules import Rule
from lastcall.report.pages import rule_page
from lastcall.workspace.settings import Options, Settings
from lastcall.workspace.workspace import Workspace, readable


def run(args: Namespace) -> int:
    chosen = Settings(select=[args.rule])
    options = Options(chosen, fixed_day=args.today, environment=args.environment, uses_cache=not args.no_cache)
    workspace = Workspace(options)
    rules = workspace.configuration(Path.cwd()).rules
    cases = rules.cases(args.rule)
    if not cases:
        named = [own for own in rules.by_code.values() if own[0].id == args.rule]
        cases = named[0] if len(named) == 1 else []
    if not cases and rules.may_be_notice(args.rule):
        cases = _library_rule(workspace, args.rule)
    if not cases:
        raise LastcallError(f'No rule is named "{args.rule}".{rules.suggestion(args.rule)} See `lastcall rules`.')
    versions = workspace.versions(Path.cwd(), cases[0].pack)
    page = rule_page(cases, options.today, level=3, versions=versions)
    terminal.console().print(Markdown(page, code_theme="ansi_dark", hyperlinks=False))
    return 0


def _library_rule(workspace: Workspace, code: str) -> list[Rule]:
    """Such a rule is made only when a use is met, so this looks for the first file that has one."""
    for path in workspace.discover([Path.cwd()], []):
        analysis = readable(workspace, path, [])
        found = [finding.rule for finding in analysis.findings if finding.rule.code == code] if analysis else []
        if found:
            return list({rule.message: rule for rule in found}.values())
    raise LastcallError(
        f'No rule is named "{code}". A library\'s rule is known only in a project that has its finding.'
    )
