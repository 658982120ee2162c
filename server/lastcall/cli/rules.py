"""`lastcall rules`."""

import re
from argparse import Namespace
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from rich.table import Table

from lastcall.cli import terminal
from lastcall.cli.main import FAILED
from lastcall.cli.run import print_problems
from lastcall.packs.rules import Pack, Rule
from lastcall.packs.ruleset import RuleSet
from lastcall.report import markdown
from lastcall.report.pages import fix_label, last_check, life_cycle, rule_page
from lastcall.workspace.settings import Options
from lastcall.workspace.workspace import Workspace


def run(args: Namespace) -> int:
    workspace = Workspace(Options(fixed_day=args.today))
    rules = workspace.configuration(Path.cwd()).rules
    if args.format == "markdown":
        print("\n\n".join(_reference(rules)))
    else:
        out = terminal.console()
        for pack in rules.packs:
            out.print(terminal.one_line(_heading(pack)), style="bold", soft_wrap=True)
            out.print(_table(_cases(rules, pack), workspace.options.today))
            out.print()
    print_problems(workspace.problems, workspace.files)
    return FAILED if workspace.problems else 0


def _cases(rules: RuleSet, pack: Pack) -> list[list[Rule]]:
    return [cases for _, cases in sorted(rules.by_code.items()) if cases[0].pack is pack]


def _heading(pack: Pack) -> str:
    return pack.title + (f" (checked {checked})" if (checked := last_check(pack)) else "")


def _table(rules: list[list[Rule]], today: date) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column("Rule", no_wrap=True)
    table.add_column("Fix", no_wrap=True)
    table.add_column("Status")
    for cases in rules:
        status = life_cycle(cases[0], today) + (" (off by default)" if cases[0].opt_in else "")
        table.add_row(cases[0].code, fix_label(cases), terminal.one_line(status))
    return table


def _reference(rules: RuleSet) -> Iterator[str]:
    yield "# Rules"
    yield "Generated from the packs by `lastcall rules --format markdown`."
    for pack in rules.packs:
        yield f"## {markdown.inline(_heading(pack))}"
        rows = ["| Rule | Status | Best fix |", "|---|---|---|"]
        for cases in _cases(rules, pack):
            code, status = cases[0].code, markdown.inline(life_cycle(cases[0], None))
            anchor = re.sub(r"[^\w-]", "", code.lower())
            rows.append(f"| [{code}](#{anchor}) | {status} | {fix_label(cases)} |")
        yield "\n".join(rows)
        yield from (rule_page(cases, None, level=3) for cases in _cases(rules, pack))
