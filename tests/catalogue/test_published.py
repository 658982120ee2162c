"""The catalogue and the written rules, held against what each published release really exports."""

import json
import re
from itertools import islice, pairwise

import pytest

from catalogue.published import PACK, PUBLISHED_FIXES_ONLY, VERSIONS, exports, first_without, surfaces
from lastcall.packs.schema import listed
from support import node
from support.project import SDK

pytestmark = pytest.mark.releases

NEWEST = VERSIONS[-1]
IMPORTS_PER_FILE = 50
IMPORT = re.compile(r'^import (type )?\{ (.*) \} from "(.*)";', re.MULTILINE)


def imports_of(version):
    surface = surfaces()[version]
    # This subpath passes on the zod package, whose names the compiler sees only where a release bundles it.
    modules = surface.keys() - {f"{SDK}/zod"}
    return {(module, name, is_value) for module in modules for name, is_value in surface[module].items()}


def loads(version, module, name, as_value):
    return exports(version, module, name) and surfaces()[version][module][name] >= as_value


def dead_imports():
    """Each import that some release took and the newest does not, with the first release after the last that did."""
    dead = {}
    for version, following in pairwise(VERSIONS):
        dead |= {wanted: following for wanted in imports_of(version) if not loads(NEWEST, *wanted)}
    # A type import of what later became a value loads for as long as the value does.
    return {key: release if key[2] else first_without(*key[:2]) for key, release in dead.items()}


def write_imports(project, imports):
    """One import to a line. Returns what stands at each (file, line)."""
    places, rest = {}, iter(sorted(imports))
    while batch := list(islice(rest, IMPORTS_PER_FILE)):
        file = f"src/{len(places)}.ts"
        lines = (
            f'import {"" if is_value else "type "}{{ {name} as _{line} }} from "{module}";\n'
            for line, (module, name, is_value) in enumerate(batch)
        )
        project.write(file, "".join(lines))
        places |= {(file, line): wanted for line, wanted in enumerate(batch, 1)}
    return places


def releases_reported(project, imports):
    places = write_imports(project, imports)
    reported = {wanted: [] for wanted in imports}
    for finding in project.findings():
        if finding["removed_in"]:
            reported[places[finding["path"], finding["line"]]].append(finding["removed_in"])
    return reported


def test_each_dead_import_is_reported_once_with_its_release(project):
    dead = dead_imports()
    reported = releases_reported(project.as_openclaw(NEWEST), dead)
    assert len(dead) > 5000
    assert {key: (found, dead[key]) for key, found in reported.items() if found != [dead[key]]} == {}


def test_no_import_of_the_newest_release_is_called_removed_by_then(project):
    reported = releases_reported(project.as_openclaw(NEWEST), imports_of(NEWEST))
    assert len(reported) > 5000
    assert {key: found for key, found in reported.items() if found} == {}


def test_each_fixed_import_resolves_in_the_newest_release(project):
    imports = {*dead_imports(), *imports_of(NEWEST)}
    places = write_imports(project.as_openclaw(NEWEST), imports)
    outcome = project.run("fix", "--review", *PUBLISHED_FIXES_ONLY)
    assert outcome.status == 1, outcome.err
    subpaths = json.loads((node.release(NEWEST) / "package.json").read_bytes())["exports"]
    typed = {key.replace(".", "openclaw", 1) for key, target in subpaths.items() if "types" in target}
    moved, added = [], []
    for file in {file for file, _ in places}:
        for as_type, items, module in IMPORT.findall(project.read(file)):
            for item in items.split(", "):
                name, _, line = item.removeprefix("type ").partition(" as _")
                wanted = (module, name, not (as_type or item.startswith("type ")))
                # A fix that derives a type imports what it derives it from, with no alias.
                if not line:
                    added.append(wanted)
                elif (module, name) != places[file, int(line) + 1][:2]:
                    moved.append(wanted)
    assert len(moved) > 1000
    assert {wanted for wanted in moved + added if not (loads(NEWEST, *wanted) and wanted[0] in typed)} == set()


def named_exports(rule):
    """The (symbol, module, name) of each export that the rule is about. A pattern stands for all that it covers."""
    for symbol in listed(rule.symbol) if rule.arg is None else ():
        module, _, name = symbol.partition("#")
        if name.isidentifier():
            modules = covered(rule, name) if module.endswith("*") else [module]
            yield from ((symbol, module, name) for module in modules)


def covered(rule, name):
    """The modules that have had the name, without those for which the rule has a case of their own."""
    spelled = {symbol for case in PACK.rules if case.id == rule.id for symbol in listed(case.symbol)}
    modules = (module for module in PACK.catalogue.data.modules if name in PACK.catalogue.exports(module))
    return [module for module in modules if f"{module}#{name}" not in spelled]


@pytest.mark.parametrize("rule_id", sorted({r.id for r in PACK.rules if r.module or any(named_exports(r))}))
def test_a_rule_names_the_release_that_dropped_its_exports(rule_id):
    wrong = {}
    for rule in (rule for rule in PACK.rules if rule.id == rule_id and not rule.misuse):
        targets = [*((module, None) for module in listed(rule.module)), *(found[1:] for found in named_exports(rule))]
        # A guide may name a route that no release had, and a rule reports that too.
        published = [target for target in targets if any(exports(version, *target) for version in VERSIONS)]
        wrong |= {t: (rule.removed_in, first_without(*t)) for t in published if first_without(*t) != rule.removed_in}
    assert wrong == {}


@pytest.mark.parametrize("rule_id", sorted({r.id for r in PACK.rules if r.needs and any(named_exports(r))}))
def test_a_rule_names_the_release_that_brought_its_replacements(rule_id):
    wrong = {}
    for rule in (rule for rule in PACK.rules if rule.id == rule_id and rule.needs):
        arrivals = {}
        for symbol, old_module, _ in named_exports(rule):
            module, _, name = (rule.renamed(symbol) or "").partition("#")
            if name.isidentifier():
                arrivals[module, name] = first_of_last_run(old_module if module.endswith("*") else module, name)
        expected = rule.needs if rule.needs in VERSIONS else None
        # The rule needs the youngest of its replacements.
        youngest = None if None in arrivals.values() else max(arrivals.values(), key=VERSIONS.index, default=expected)
        if youngest != expected or (expected is None and any(arrivals.values())):
            wrong[rule.needs] = arrivals
    assert wrong == {}


def first_of_last_run(module, name):
    """The release since which every release has it. None if the newest does not."""
    lacking = [index for index, version in enumerate(VERSIONS) if not exports(version, module, name)]
    return next(iter(VERSIONS[lacking[-1] + 1 :] if lacking else VERSIONS), None)


def test_the_shipped_catalogue_is_what_the_releases_give(project):
    outcome = project.run("pack", "draft", *map(node.release, VERSIONS), "--out", "drafted")
    assert outcome.status == 0, outcome.err
    assert json.loads(project.read("drafted/catalogue.json")) == json.loads(
        (PACK.folder / "catalogue.json").read_bytes()
    )
