"""`lastcall explain`."""

from argparse import Namespace
from pathlib import Path

from rich.markdown import Markdown

from lastcall.cli import terminal
from lastcall.model import LastcallError
from lastcall.report.pages import rule_page
from lastcall.workspace.settings import Options
from lastcall.workspace.workspace import Workspace


def run(args: Namespace) -> int:
    workspace = Workspace(Options(fixed_day=args.today))
    rules = workspace.configuration(Path.cwd()).rules
    named = [cases for code, cases in rules.by_code.items() if args.rule in (code, cases[0].id)]
    if len(named) != 1:
        raise LastcallError(f'No rule is named "{args.rule}".{rules.suggestion(args.rule)} See `lastcall rules`.')
    page = rule_page(named[0], workspace.options.today, level=3)
    terminal.console().print(Markdown(page, code_theme="ansi_dark", hyperlinks=False))
    return 0
