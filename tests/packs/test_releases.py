"""Holds the python and django packs against real interpreters and real Django releases."""

import re
import tomllib
from fnmatch import fnmatchcase
from functools import cache
from itertools import pairwise
from pathlib import Path

import pytest
from packaging.version import Version

from lastcall.packs.schema import listed
from lastcall.project.files import Files
from lastcall.workspace.examples import examples_of, open_example
from lastcall.workspace.packs import BUILT_IN, read_pack
from packs import installs

pytestmark = pytest.mark.releases

PACKS = {name: read_pack(Files(), BUILT_IN / name, BUILT_IN)[0] for name in ("python", "django")}
RELEASES = [(name, version) for name in PACKS for version in installs.versions(name)]
EXCEPTIONS = tomllib.loads(Path(__file__).with_name("exceptions.toml").read_text("utf-8"))


def is_before(version, other):
    return other is None or Version(version) < Version(other)


def is_excepted(table, name):
    return any(fnmatchcase(name.replace("*", ""), pattern) for entry in EXCEPTIONS[table] for pattern in entry["names"])


def spellings(pack, symbol):
    """Those that a probe can look up: not what a call returns, nor a class of a library that is not installed."""
    foreign = ("rest_framework", "setuptools", "export#", *(["django"] if pack.name == "python" else []))
    return [name for name in pack.spellings(symbol) if "(" not in name and not name.startswith(foreign)]


def is_about_the_name(rule):
    narrowed = rule.arg is not None or rule.unless_key or rule.used_as == "target"
    return not narrowed and not rule.defines


def old_names(pack):
    return [(rule, symbol) for rule in pack.rules for symbol in listed(rule.symbol) + listed(rule.module)]


def new_names(pack):
    renamed = [(rule, rule.renamed(symbol)) for rule, symbol in old_names(pack) if rule.arg is None]
    imported = [(rule, symbol) for rule in pack.rules if rule.has_change for symbol in listed(rule.imports)]
    return [(rule, symbol) for rule, symbol in renamed + imported if symbol]


@cache
def probed(name, version):
    pack = PACKS[name]
    symbols = {each for _, symbol in old_names(pack) + new_names(pack) for each in spellings(pack, symbol)}
    return installs.release(name, version).probe("names.py", sorted(symbols))


def exists(name, version, symbol):
    """A member of a root exists if one of its classes has it. None if that cannot be told."""
    answers = {probed(name, version)[each] for each in spellings(PACKS[name], symbol)}
    return True if True in answers else False if answers == {False} else None


@cache
def surface(name, version):
    return installs.release(name, version).probe("surface.py")


def last_release_with(rule):
    return [version for version in installs.versions(rule.pack.name) if is_before(version, rule.removed_in)][-1]


@pytest.mark.parametrize("name", PACKS)
def test_an_old_name_is_there_until_its_removal_and_not_after(name):
    wrong = []
    for rule, symbol in old_names(PACKS[name]):
        if exists(name, last_release_with(rule), symbol) is False and not is_excepted("unseen", symbol):
            wrong.append(f"{symbol} is not in {last_release_with(rule)}")
        later = [version for version in installs.versions(name) if not is_before(version, rule.removed_in)]
        still = [version for version in later if exists(name, version, symbol)]
        if still and is_about_the_name(rule) and not is_excepted("kept", symbol):
            wrong.append(f"{symbol} is still in {still}")
    assert wrong == []


@pytest.mark.parametrize("name", PACKS)
def test_a_new_name_is_there_from_the_version_that_its_fix_needs(name):
    wrong = []
    for rule, symbol in new_names(PACKS[name]):
        versions = [version for version in installs.versions(name) if not is_before(version, rule.needs or "0")]
        gone = [other.removed_in for other, old in old_names(PACKS[name]) if old == symbol and is_about_the_name(other)]
        expected = [version for version in versions if all(is_before(version, removal) for removal in gone)]
        missing = [version for version in expected if exists(name, version, symbol) is False]
        if missing and not is_excepted("unseen", symbol):
            wrong.append(f"{symbol} is not in {missing}")
    assert wrong == []


@pytest.mark.parametrize("name", PACKS)
def test_an_old_keyword_is_taken_until_its_removal_and_not_after(name):
    wrong = []
    spelled = [(rule, each) for rule, old in old_names(PACKS[name]) for each in spellings(rule.pack, old)]
    for rule, symbol in spelled:
        if not isinstance(rule.arg, str) or rule.tests_value or rule.passed == "position":
            continue
        last = last_release_with(rule)
        for version in [each for each in installs.versions(name) if not is_before(each, last)]:
            keywords = surface(name, version).get(symbol)
            is_wrong = keywords is not None and (rule.arg in keywords) != (version == last)
            if is_wrong and not is_excepted("unseen", f"{symbol}({rule.arg})"):
                wrong.append(f"{symbol}({rule.arg}) in {version}")
    assert wrong == []


@cache
def examples(name):
    """Each example of a use, with the line and the rule of each of its findings."""
    found = []
    for rule, _, example in examples_of(PACKS[name]):
        if example.before:
            workspace, path = open_example(rule, example)
            analysis = workspace.analyse(path)
            line_of = analysis.document.text.line_of
            found.append((example, [(line_of(each.span.start) + 1, each.rule) for each in analysis.findings]))
    return found


@cache
def outcomes(name, version):
    programs = [text for example, _ in examples(name) for text in (example.before, example.after) if text]
    return installs.release(name, version).probe("statements.py", programs)


@pytest.mark.parametrize("name", PACKS)
def test_an_old_form_runs_until_its_removal_and_fails_from_then_on(name):
    wrong = []
    for example, findings in examples(name):
        for index, statement in enumerate(outcomes(name, installs.versions(name)[0])[example.before]):
            rules = [rule for line, rule in findings if statement["first"] <= line <= statement["last"]]
            if not rules or is_excepted("silent", rules[0].code):
                continue
            rule = min(rules, key=lambda rule: Version(rule.removed_in or "9999"))
            last = last_release_with(rule)
            for version in [each for each in installs.versions(name) if not is_before(each, last)]:
                error = outcomes(name, version)[example.before][index]["error"]
                if (error is None) != (version == last):
                    wrong.append(f"{rule.code}, line {statement['first']}, in {version}: {error}")
    assert wrong == []


@pytest.mark.parametrize("name", PACKS)
def test_a_fixed_example_runs_with_no_warning_from_the_version_that_it_needs(name):
    wrong = []
    for example, findings in examples(name):
        rules = [rule for _, rule in findings]
        if example.after and all(rule.has_change for rule in rules):
            needs = max((rule.needs or "0" for rule in rules), key=Version)
            for version in [each for each in installs.versions(name) if not is_before(each, needs)]:
                for statement in outcomes(name, version)[example.after]:
                    if fault := statement["error"] or statement["warnings"]:
                        wrong.append(f"{rules[0].code}, line {statement['first']}, in {version}: {fault}")
    assert wrong == []


def losses(name, old, new):
    """The public names and keywords that a release has lost, leaving out what was inside a lost name."""
    before, after = surface(name, old), surface(name, new)
    # A name that is no longer declared there may still be inherited or imported.
    found = installs.release(name, new).probe("names.py", sorted(before.keys() - after.keys()))
    lost = {symbol for symbol, is_there in found.items() if is_there is False}
    for symbol in sorted(lost):
        if not any(symbol[:end] in lost for end, character in enumerate(symbol) if character in ".#"):
            yield symbol
    for symbol in sorted(before.keys() & after.keys()):
        if before[symbol] and after[symbol] is not None:
            yield from (f"{symbol}({each})" for each in before[symbol] if each not in after[symbol])


def is_promised(name, version, lost):
    """Django promises only what it documents, and its release notes name each such loss."""
    words = re.findall(r"\w+", lost)[-2 if "(" in lost else -1 :]
    return name == "python" or all(re.search(rf"[`.]{word}[`(]", installs.django_notes(version)) for word in words)


def covered(pack):
    """The dotted names, and `name(keyword)`, that the pack's rules are about."""
    for rule in pack.rules:
        for symbol in listed(rule.symbol) + listed(rule.module) + listed(rule.defines):
            # Lastcall follows an installed library's re-exports. It does not read the standard library.
            names = [name.replace("#", "*#" if pack.name == "django" else "#") for name in spellings(pack, symbol)]
            yield from (name if rule.arg is None else f"{name}({rule.arg})" for name in names)
            yield from (f"{name}({change.arg})" for name in names for change in rule.further)
        for module in listed(rule.module):
            yield from (f"{module}[.#]*", "#".join(module.rsplit(".", 1)))


@pytest.mark.parametrize("name", PACKS)
def test_each_public_name_that_a_release_lost_has_a_rule_or_a_reason(name):
    patterns, unexplained = set(covered(PACKS[name])), []
    for before, after in pairwise(installs.versions(name)):
        for lost in losses(name, before, after):
            has_rule = any(fnmatchcase(lost, pattern) for pattern in patterns)
            if not has_rule and is_promised(name, after, lost) and not is_excepted("no_rule", lost):
                unexplained.append(f"{after}: {lost}")
    assert unexplained == []
