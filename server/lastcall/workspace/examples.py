"""Runs the examples that rules carry, each in a plugin that exists only in memory."""

from collections import Counter
from collections.abc import Iterator
from difflib import unified_diff
from pathlib import Path
from typing import Literal, NamedTuple

from lastcall.analysis.findings import Analysis
from lastcall.analysis.fix_all import all_fixes, fix_all
from lastcall.model import LastcallError
from lastcall.packs.rules import Pack, Rule
from lastcall.packs.ruleset import RuleSet
from lastcall.packs.schema import Example
from lastcall.project.files import Disk, Files
from lastcall.syntax import open_document
from lastcall.syntax.document import Document
from lastcall.text import Span, Text
from lastcall.workspace.settings import Options, Settings
from lastcall.workspace.workspace import Workspace

_FOLDER = Path("/example").absolute()
FILE_NAMES = {"python": "main.py", "typescript": "index.ts"}


class Failure(NamedTuple):
    kind: Literal["missed", "noisy", "wrong"]
    reason: str
    detail: str = ""


class _NoDisk(Disk):
    def names(self, folder: Path) -> frozenset[str]:
        return frozenset()


def examples_of(pack: Pack) -> Iterator[tuple[Rule, int, Example]]:
    for cases in RuleSet([pack]).by_code.values():
        yield from ((cases[0], number, example) for number, example in enumerate(cases[0].examples, 1))


def example_path(rule: Rule, example: Example) -> Path:
    return _FOLDER / (example.file or rule.file or FILE_NAMES[rule.pack.language])


def try_example(rule: Rule, example: Example) -> Failure | None:
    """Besides the expected text, a fix must parse, keep every comment and leave nothing for a second run."""
    try:
        return _tried(rule, example)
    except LastcallError as error:
        return Failure("wrong", str(error))


def open_example(rule: Rule, example: Example) -> tuple[Workspace, Path]:
    """A workspace that holds the example's files and runs only this rule, and the path of the example's code."""
    path = example_path(rule, example)
    hosts = {rule.pack.name: example.host} if example.host else {}
    workspace = Workspace(Options(Settings(select=[rule.code], host=hosts)), Files(_NoDisk()), [rule.pack])
    for name, content in [*example.files.items(), (str(path), example.before or example.clean or "")]:
        if (document := open_document(_FOLDER / name, Text.of(content))) is None:
            raise LastcallError(f"Lastcall does not read files like {Path(name).name}.")
        workspace.put(document)
    return workspace, path


def _tried(rule: Rule, example: Example) -> Failure | None:
    workspace, path = open_example(rule, example)
    written = example.before or example.clean or ""
    before, analysis = workspace.files.buffers[path], workspace.analyse(path)
    if analysis is None or analysis.problems:
        return Failure("wrong", analysis.problems[0].message if analysis else "The file was not checked.")
    if example.before is None:
        lines = dict.fromkeys(str(before.text.line_of(finding.span.start) + 1) for finding in analysis.findings)
        return Failure("noisy", f"The rule reports line {', '.join(lines)}.", _quoted(written)) if lines else None
    if not analysis.findings:
        return Failure("missed", "The rule reports nothing.", _quoted(written))
    grades = {analysis.grade(finding) for finding in analysis.findings} - {None}
    if example.grade and grades != {example.grade}:
        got = " and ".join(sorted(map(str, grades))) or "missing"
        return Failure("wrong", f"The fix should be {example.grade}, but is {got}.", _reasons(analysis))
    fix_all(workspace, [path], all_fixes)
    after = workspace.files.buffers[path]
    if example.after is not None and str(after.text) != example.after:
        diff = unified_diff(example.after.split("\n"), str(after.text).split("\n"), "expected", "got", lineterm="")
        detail = _reasons(analysis) if after is before else "".join(f"{line}\n" for line in diff)
        return Failure("wrong", "The fix gives other text.", detail)
    if _comments(before) - _comments(after):
        return Failure("wrong", "The fix loses a comment.")
    if after.error_count > before.error_count:
        return Failure("wrong", "The fixed text does not parse.")
    is_stable = not fix_all(workspace, [path], all_fixes).changes
    return None if is_stable else Failure("wrong", "A second run changes the text again.")


def _reasons(analysis: Analysis) -> str:
    reasons = (reason for finding in analysis.findings for reason in analysis.reasons(finding))
    return "".join(f"  {reason}\n" for reason in dict.fromkeys(reasons))


def _comments(document: Document) -> Counter[str]:
    return Counter(document.text[span].strip() for span in document.comments(Span(0, len(document.text.data))))


def _quoted(text: str) -> str:
    return "".join(f"  | {line}\n" for line in text.splitlines())
