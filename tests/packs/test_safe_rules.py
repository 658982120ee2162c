"""Every safe rule that ships keeps what a program does, wherever its example stands. Real interpreters judge."""

import sys
from functools import cache
from pathlib import Path
from random import Random

import pytest
from msgspec.structs import replace
from packaging.version import Version

from lastcall.analysis.fix_all import all_fixes, fix_all, safe_fixes
from lastcall.project.files import Files
from lastcall.workspace.examples import examples_of, open_example
from lastcall.workspace.packs import BUILT_IN, read_pack
from packs import contexts, installs

PACKS = {folder.name: read_pack(Files(), folder, BUILT_IN)[0] for folder in sorted(BUILT_IN.glob("*/"))}
RUN = ["python", "django"]


def releases(name):
    """Those of the pack that are out. The oldest is the first on which its fixes must work."""
    return [each.version for each in PACKS[name].spec.releases if not each.planned]


def safe_rules(name):
    return {rule.id for rule in PACKS[name].rules if rule.fix == "safe" and rule.has_change}


@cache
def safe_uses(name):
    """Each finding in an example whose fix is safe where the replacement is there, with the example and that fix."""
    found = []
    for rule, _, written in examples_of(PACKS[name]):
        if written.before and rule.id in safe_rules(name):
            example = replace(written, host=written.host or PACKS[name].checked_against)
            workspace, path = open_example(rule, example)
            analysis = workspace.analyse(path)
            safe = [each for each in analysis.findings if safe_fixes(analysis, each)]
            found += [(example, each, analysis.fix(each)) for each in safe]
    return found


def fixed(rule, example, files, wanted=safe_fixes):
    """The files after the fixes. The first is the example's own."""
    (name, text), *others = files.items()
    workspace, path = open_example(rule, replace(example, before=text, file=name, files=example.files | dict(others)))
    fix_all(workspace, [path], wanted)
    return {each: str(workspace.files.buffers[path.parent / each].text) for each in files}


@cache
def changed_programs(name):
    """Each context in which a safe fix is made: the rule, the context's name, and the files before and after."""
    random, found = Random(0), []
    for example, finding, fix in safe_uses(name):
        on_oldest = replace(example, host=finding.rule.needs or releases(name)[0])
        for context, files in contexts.programs(finding.match, fix, random).items():
            if (after := fixed(finding.rule, on_oldest, files)) != files:
                found.append((finding.rule, context, files, after))
    return found


def compare(install, programs):
    """The ids of the rules whose programs ran, and each difference. A value that was refused must still be."""
    results = install.probe("programs.py", [files for _, _, *both in programs for files in both])
    pairs = list(zip(programs, results[::2], results[1::2], strict=True))
    ran = {rule for (rule, *_), first, _ in pairs if "result" in first}
    wrong = [
        f"{rule.code}, {context}: {first} became {then}\n{before}\n{after['app.py']}"
        for (rule, context, before, after), first, then in pairs
        if ("result" in first and first != then) or (first.get("raised") == "ValueError" and "result" in then)
    ]
    return {rule.id for rule in ran}, wrong


def admitted(rule):
    """The releases that have both the old form and the new."""
    first, gone = Version(rule.needs or "0"), Version(rule.removed_in or "9999")
    return [version for version in releases(rule.pack.name) if first <= Version(version) < gone]


@pytest.mark.parametrize("name", RUN)
def test_each_safe_rule_has_an_example_of_a_safe_fix(name):
    assert {finding.rule.id for _, finding, _ in safe_uses(name)} == safe_rules(name)


@pytest.mark.stress
@pytest.mark.parametrize("name", RUN)
def test_a_safe_fix_keeps_what_the_program_does(name):
    import django

    version = "{}.{}".format(*(sys.version_info if name == "python" else django.VERSION))
    programs = [each for each in changed_programs(name) if version in admitted(each[0])]
    site = Path(django.__file__).parents[1] if name == "django" else None
    ran, wrong = compare(installs.Install(Path(sys.executable), site), programs)
    assert not wrong, "\n".join(wrong)
    assert len(ran) >= 5
    assert {"on self", "on super()", "through the class"} <= {context for _, context, _, _ in programs}


@pytest.mark.releases
@pytest.mark.parametrize("name", RUN)
def test_a_safe_fix_keeps_what_the_program_does_on_the_oldest_and_the_newest_release(name):
    ran, wrong = set(), []
    for version in releases(name):
        ends = [each for each in changed_programs(name) if version in admitted(each[0])[:1] + admitted(each[0])[-1:]]
        rules, differences = compare(installs.release(name, version), ends)
        ran |= rules
        wrong += [f"{version}: {each}" for each in differences]
    assert not wrong, "\n".join(wrong)
    assert ran == {rule.id for rule, *_ in changed_programs(name) if admitted(rule)}


@pytest.mark.stress
@pytest.mark.parametrize("name", PACKS)
def test_no_fix_changes_a_line_whose_findings_are_ignored(name):
    for example, finding, _ in safe_uses(name):
        document = finding.match.context.document
        if finding.match.code is None:
            continue
        lines = str(document.text).split("\n")
        number = document.text.line_of(finding.span.start)
        lines[number] += f"  {document.line_comment} lastcall: ignore[{finding.rule.code}]"
        [after] = fixed(finding.rule, example, {document.path.name: "\n".join(lines)}, all_fixes).values()
        assert lines[number] in after.split("\n"), finding.rule.code
