"""`lastcall pack test`."""

import os
from argparse import Namespace
from collections import Counter
from pathlib import Path

from lastcall.cli import terminal
from lastcall.cli.main import FAILED
from lastcall.cli.run import print_problems
from lastcall.model import LastcallError
from lastcall.packs.rules import Pack
from lastcall.packs.ruleset import RuleSet
from lastcall.project.environment import Environment
from lastcall.project.environment.runtimes import PYTHON
from lastcall.project.files import Files
from lastcall.report.markdown import printable
from lastcall.report.words import counted
from lastcall.workspace.examples import examples_of, try_example
from lastcall.workspace.library_check import LibraryCheck
from lastcall.workspace.packs import read_pack
from lastcall.workspace.versions import PackVersions


def run(args: Namespace) -> int:
    folder, files = Path(os.path.abspath(args.folder)), Files()  # noqa: PTH100
    if not folder.is_dir():
        raise LastcallError(f"{args.folder}: No such folder. Name the folder that holds pack.toml.")
    pack, problems = read_pack(files, folder, folder)
    print_problems(problems, files)
    if pack is None:
        return FAILED
    out, verdicts = terminal.console(), Counter[str]()
    for rule, number, example in examples_of(pack):
        failure = try_example(rule, example)
        verdicts[failure.kind if failure else "passed"] += 1
        if failure:
            out.print(f"{failure.kind}: {rule.code}, test {number}", style="bold red", soft_wrap=True)
            out.print(f"  {terminal.one_line(failure.reason)}", soft_wrap=True)
            terminal.print_patch(printable(failure.detail))
    for code in dict.fromkeys(rule.code for rule in pack.rules if not rule.examples and rule.targets):
        out.print(f"untested: {code}", style="yellow")
    counts = ", ".join(f"{verdicts[kind]} {kind}" for kind in ("passed", "missed", "noisy", "wrong"))
    out.print(f"{counted(verdicts.total(), 'example')}: {counts}.")
    fits = _fits_library(pack, Environment(files, args.environment))
    return FAILED if problems else int(verdicts.total() > verdicts["passed"] or not fits)


def _fits_library(pack: Pack, environment: Environment) -> bool:
    """Prints where the rules disagree with the installed library. True if none does, or if it is not installed."""
    versions = PackVersions(environment, pack.folder, pack, [])
    if versions.installed is None or versions.package == PYTHON:
        return True
    out, check = terminal.console(), LibraryCheck(environment, pack, versions.installed)
    faults = [(code, fault) for code, cases in RuleSet([pack]).by_code.items() for fault in check.faults(cases)]
    for code, fault in dict.fromkeys(faults):
        out.print(f"fault: {code}", style="bold red", soft_wrap=True)
        out.print(f"  {terminal.one_line(fault)}", soft_wrap=True)
    library = terminal.one_line(f"{versions.package} {versions.installed}")
    out.print(f"Against the installed {library}: {counted(len(set(faults)), 'fault')}.", soft_wrap=True)
    return not faults
