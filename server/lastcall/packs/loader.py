"""Builds a pack from the text of its files. A mistake costs one rule, or one file, and is reported."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import asdict, replace

from lastcall.model import KeyPath, Problem
from lastcall.packs.catalogue import Catalogue
from lastcall.packs.mistakes import RuleChecker, check_file_name, check_rename_tables, check_symbols
from lastcall.packs.rules import ArgumentChange, Pack, Rule
from lastcall.packs.schema import ArgumentKeys, Keys, PackFile, RuleFile, RuleTable, listed
from lastcall.packs.validation import InvalidKeyError, parse_toml, validated

PACK_FILE = "pack.toml"


def load_pack(
    folder: Path,
    files: Mapping[str, str],
    *,
    built_in: bool,
    checker: RuleChecker | None,
    catalogue: Catalogue | None = None,
) -> tuple[Pack | None, list[Problem]]:
    """Without a `checker`, only the types of a rule's keys are checked."""
    problems: list[Problem] = []
    pack: Pack | None = None
    pending: list[tuple[str, int, Any, dict[str, Any]]] = []
    for name in sorted(files, key=lambda name: (name != PACK_FILE, name)):
        try:
            data = parse_toml(files[name])
            tables = data.pop("rule") if isinstance(data.get("rule"), list) else []
            if pack is None:
                pack = _checked_pack(Pack(validated(data, PackFile), folder, built_in, catalogue))
            else:
                _extend(pack, validated(data, RuleFile))
        except InvalidKeyError as error:
            problems.append(Problem(folder / name, str(error), error.key, error.line))
            if pack is None:
                break
            continue
        pending += [(name, index, table, data.get("defaults", {})) for index, table in enumerate(tables)]
    if pack is None:
        return None, problems
    # Rules come last, so that they can use the roots of any file.
    for name, index, table, defaults in pending:
        try:
            pack.rules += _rules(pack, table, defaults, ("rule", index), checker)
        except InvalidKeyError as error:
            problems.append(Problem(folder / name, str(error), error.key))
    return pack, problems


def _extend(pack: Pack, file: RuleFile) -> None:
    spec = pack.spec
    for name in file.roots.keys() & spec.roots.keys():
        raise InvalidKeyError(f'The root "{name}" is already defined in this pack.', ("roots", name))
    roots = spec.roots | file.roots
    _check_routes(Pack(replace(spec, roots=roots), pack.folder, pack.built_in), file)
    spec.roots = roots
    spec.callbacks.awaited += file.callbacks.awaited
    spec.callbacks.synchronous |= file.callbacks.synchronous


def _check_routes(pack: Pack, file: RuleFile) -> None:
    for name, root in file.roots.items():
        check_symbols(pack, listed(root.origin), listed(root.likely), ("roots", name))
    check_symbols(pack, [*file.callbacks.awaited, *file.callbacks.synchronous], [], ("callbacks",))


def _checked_pack(pack: Pack) -> Pack:
    spec = pack.spec
    _check_routes(pack, spec)
    check_symbols(pack, spec.writes, [], ("writes",))
    for key, tables in (("marker", spec.marker), ("entries", [spec.entries]), ("host", [spec.host])):
        for table in tables:
            if table:
                check_file_name(table.file, (key,))
    if spec.host and spec.host.package and not re.fullmatch(r"(@[\w-][\w.-]*/)?[\w-][\w.-]*", spec.host.package):
        raise InvalidKeyError(f'"{spec.host.package}" is not a package name.', ("host", "package"))
    return pack


def _cases(pack: Pack, table: RuleTable, shared: dict[str, Any], data: Any) -> Iterator[tuple[int | None, Rule]]:
    """Each case with its index, or the rule itself if it has none. A list in `arg` makes a case of each name."""
    for index, case in enumerate(data.get("case") or [None]):
        keys = _as_loaded(pack, validated(shared | (case or {}), Keys))
        keys |= {key: pack.with_prefixed(keys[key]) for key in ("symbol", "module", "defines")}
        further = [ArgumentChange(**each) for change in keys["also"] for each in _by_argument(_as_loaded(pack, change))]
        for each in _by_argument(keys):
            yield (index if case else None), Rule(id=table.id, pack=pack, examples=table.test, further=further, **each)


def _by_argument(keys: dict[str, Any]) -> list[dict[str, Any]]:
    return [keys | {"arg": name} for name in keys["arg"]] if isinstance(keys["arg"], list) else [keys]


def _as_loaded(pack: Pack, written: ArgumentKeys) -> dict[str, Any]:
    """The keys, with each number and boolean of `equals` as the code that spells it."""
    keys = asdict(written)
    if written.equals is not None and not isinstance(written.equals, str):
        values = [written.equals] if isinstance(written.equals, int) else written.equals
        spell = repr if pack.language == "python" else json.dumps
        keys["equals"] = [value for value in values if isinstance(value, str)] or None
        keys["equals_code"] = listed(written.equals_code) + [spell(v) for v in values if not isinstance(v, str)] or None
    return keys


def _rules(pack: Pack, data: Any, defaults: dict[str, Any], at: KeyPath, checker: RuleChecker | None) -> list[Rule]:
    table = validated(data, RuleTable, at)
    if any(rule.id == table.id for rule in pack.rules):
        raise InvalidKeyError(f'The id "{table.id}" is used twice.', (*at, "id"))
    for index, example in enumerate(table.test):
        if (example.before is None) == (example.clean is None) or (example.clean and example.after):
            raise InvalidKeyError('A test has "before" (and perhaps "after"), or "clean".', (*at, "test", index))
    shared = defaults | {key: value for key, value in data.items() if key not in ("id", "case", "test")}
    cases = list(_cases(pack, table, shared, data))
    rules = [rule for _, rule in cases]
    if checker:
        for position, rule in cases:
            checker.check(rule, at if position is None else (*at, "case", position))
        check_rename_tables(rules, [table, *table.case], at)
    return rules
