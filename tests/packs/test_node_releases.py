"""Holds the node pack against real releases of Node, from conda-forge. Needs micromamba."""

import json
import subprocess
import tempfile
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
from packs.installs import CACHE, PROBES

pytestmark = pytest.mark.releases

PACK, _ = read_pack(Files(), BUILT_IN / "node", BUILT_IN)
RELEASES = ["14.20.1", "16.20.2", "18.20.5", "20.20.2", "22.22.3", "24.16.0", "25.8.2", "26.10.0"]

# Rules whose example cannot show the removal: it needs a peer, a terminal, an event or the end of the process.
UNSEEN = {
    *("child-channel", "exit-code-type", "http2-priority", "multiple-resolves", "performance-entry-detail"),
    *("repl-without-new", "worker-terminate-callback"),
}
# Lost names that were never documented, or that moved to the subclasses which programs see.
NO_RULE = ["*._*", "fs#Dir.processReadResult", "fs#Dir.readSyncRecursive", "*.abortReason", "perf_hooks#*.detail"]


def probe(version, script, given=None):
    folder = CACHE / f"node-{version}"
    if not folder.exists():
        command = ["micromamba", "create", "--quiet", "--yes", "--prefix", folder, "--channel", "conda-forge"]
        subprocess.run([*command, f"nodejs={version}"], check=True)
    with tempfile.TemporaryDirectory() as scratch:
        command = [folder / "bin/node", "--pending-deprecation", PROBES / script]
        done = subprocess.run(command, input=json.dumps(given), cwd=scratch, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(Path(scratch, "outcomes.json").read_text("utf-8"))


def is_before(version, other):
    return other is None or Version(version) < Version(other)


@cache
def examples():
    """Each example of a use, with the case that reports each of its lines."""
    found = []
    for rule, _, example in examples_of(PACK):
        if example.before:
            workspace, path = open_example(rule, example)
            analysis = workspace.analyse(path)
            line_of = analysis.document.text.line_of
            found.append((example, {line_of(each.span.start) + 1: each.rule for each in analysis.findings}))
    return found


@cache
def outcomes(version, stage):
    """The stages run apart, since Node gives each warning once."""
    return probe(version, "programs.cjs", [text for each, _ in examples() if (text := getattr(each, stage))])


def last_release_with(rule):
    return [version for version in RELEASES if is_before(version, rule.removed_in)][-1]


def test_an_old_form_works_until_its_removal_and_fails_or_changes_from_then_on():
    wrong = []
    for example, rules in examples():
        for line, rule in rules.items():
            last = last_release_with(rule)
            worked = outcomes(last, "before")[example.before][line - 1]
            if "error" in worked:
                wrong.append(f"{rule.id}, line {line}, in {last}: {worked['error']}")
            for version in RELEASES[RELEASES.index(last) + 1 :]:
                is_same = outcomes(version, "before")[example.before][line - 1].get("value") == worked.get("value")
                if is_same and rule.id not in UNSEEN:
                    wrong.append(f"{rule.id}, line {line}, still works in {version}")
    assert wrong == []


def test_a_rule_with_no_removal_is_a_warning_only_where_node_warns():
    warned = {}
    for example, rules in examples():
        for rule in rules.values():
            if not rule.removed_in and rule.severity is None and rule.id not in warned:
                lines = probe(RELEASES[-1], "programs.cjs", [example.before])[example.before]
                warned[rule.id] = any(line["warnings"] for line in lines)
    assert [name for name, has_warned in warned.items() if not has_warned] == []


def test_a_fixed_example_runs_with_no_warning_and_gives_the_same_value():
    wrong = []
    for example, rules in examples():
        rule = max(rules.values(), key=lambda rule: Version(rule.needs or "0"))
        versions = [each for each in RELEASES if example.after and not is_before(each, rule.needs or "0")]
        # conda-forge links Node 16 with an OpenSSL in which it cannot make these digests at all.
        for version in versions[2:] if rule.id == "shake-output-length" else versions:
            lines = outcomes(version, "after")[example.after]
            faults = [line.get("error") or line["warnings"] for line in lines]
            wrong += [f"{rule.id} in {version}: {fault}" for fault in faults if fault]
            # The fix may drop an import, so the lines are counted from the end.
            pairs = zip(reversed(outcomes(version, "before")[example.before]), reversed(lines), strict=False)
            if is_before(version, rule.removed_in) and rule.id != "tls-internals":
                changed = [old for old, new in pairs if old["line"] in rules and old.get("value") != new.get("value")]
                wrong += [f"{rule.id} in {version} no longer gives {old}" for old in changed]
    assert wrong == []


def test_each_name_that_a_release_lost_has_a_rule_or_a_reason():
    symbols = [symbol for rule in PACK.rules for symbol in listed(rule.symbol)]
    members = {symbol.rpartition(".")[2] for symbol in symbols if symbol.startswith("@")}
    patterns = [*symbols, *(f"{symbol}.*" for symbol in symbols), *(f"*.{member}" for member in members), *NO_RULE]
    patterns += [module for rule in PACK.rules for module in listed(rule.module)]
    names = [set(probe(version, "exports.cjs")) for version in RELEASES[1:]]
    lost = {name for before, after in pairwise(names) for name in before - after - names[-1]}
    assert sorted(name for name in lost if not any(fnmatchcase(name, pattern) for pattern in patterns)) == []
