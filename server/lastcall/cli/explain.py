"""`lastcall explain`."""

from argparse import Namespace
from pathlib import Path

from rich.markdown import Markdown

from lastcall.cli import terminal
from lastcall.cli.options import options_of
from lastcall.cli.run import Run
from lastcall.model import LastcallError
from lastcall.packs.rules import Rule
from lastcall.project.environment import PROJECT_MARKS
from lastcall.report.pages import rule_page
from lastcall.report.words import counted
from lastcall.workspace.settings import Settings
from lastcall.workspace.upgrades.conflicts import conflicts
from lastcall.workspace.workspace import Workspace, readable

# A rule's cases are taken from this many of the files that have its findings.
_MAX_FILES = 20


def run(args: Namespace) -> int:
    workspace = Workspace(options_of(args, Settings(host=dict(args.host), target=dict(args.target))))
    rules = workspace.configuration(Path.cwd()).rules
    cases = rules.cases(args.rule)
    if not cases:
        named = [own for own in rules.by_code.values() if own[0].id == args.rule]
        cases = named[0] if len(named) == 1 else []
    if not cases and not rules.may_be_notice(args.rule):
        raise LastcallError(f'No rule is named "{args.rule}".{rules.suggestion(args.rule)} See `lastcall rules`.')
    met: list[Rule] = []
    is_in_project = workspace.files.nearest(Path.cwd(), *PROJECT_MARKS, "plugin.toml") is not None
    if not cases or (len(cases) > 1 and is_in_project and not args.all_cases):
        args.select = [cases[0].code if cases else args.rule]
        job = Run(args)
        workspace, met = job.workspace, _cases_met(job, args.select[0])
    shown = [each for each in cases if any(_is_same_case(each, other) for other in met)] or cases or met
    if not shown:
        cause = "A library's rule is known only in a project that has its finding."
        raise LastcallError(f'No rule is named "{args.rule}". {cause}')
    versions = workspace.versions(Path.cwd(), shown[0].pack)
    page = rule_page(shown, workspace.options.today, level=3, versions=versions)
    if len(shown) < len(cases):
        page += f"\n\n`--all-cases` adds {counted(len(cases) - len(shown), 'case')} that this project does not meet."
    terminal.console().print(Markdown(page, code_theme="ansi_dark", hyperlinks=False))
    return 0


def _cases_met(job: Run, code: str) -> list[Rule]:
    """Returns the cases of a rule that the project's findings have. A library's rule exists only as those."""
    findings = [finding for _, finding in conflicts(job.workspace, job.upgrade.projects)]
    for report in job.check(job.paths, "findings")[:_MAX_FILES]:
        if analysis := readable(job.workspace, report.path, []):
            findings += analysis.findings
    return list(
        {(each.rule.message, str(each.rule.symbol)): each.rule for each in findings if each.rule.code == code}.values()
    )


def _is_same_case(rule: Rule, other: Rule) -> bool:
    """A project's own pack is read anew for each run, so its rules are not the same objects."""
    return (rule.message, rule.symbol, rule.module) == (other.message, other.symbol, other.module)
