"""Builds a pack from the text of its files. A mistake costs one rule, or one file, and is reported."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import asdict, replace
from packaging.version import InvalidVersion, Version

from lastcall.model import KeyPath, Problem
from lastcall.packs.catalogue import CATALOGUE_FILE, Catalogue
from lastcall.packs.routes import last_name, likely_route
from lastcall.packs.rules import Pack, Rule
from lastcall.packs.schema import Keys, PackFile, RuleFile, RuleTable, listed
from lastcall.packs.validation import InvalidKeyError, parse_toml, suggestion, validated

PACK_FILE = "pack.toml"

# The names that a rule may give for "check" and for "transform".
Functions = Mapping[str, Collection[str]]

# A transform may stand beside one of these, to refine it.
_CHANGES = ("rename", "set", "drop", "template")


def load_pack(
    folder: Path, files: Mapping[str, str], *, built_in: bool, functions: Functions, catalogue: Catalogue | None = None
) -> tuple[Pack | None, list[Problem]]:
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
            pack.rules += _cases(pack, table, defaults, ("rule", index), functions)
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
        _check_symbols(pack, listed(root.origin), listed(root.likely), ("roots", name))
    _check_symbols(pack, [*file.callbacks.awaited, *file.callbacks.synchronous], [], ("callbacks",))


def _checked_pack(pack: Pack) -> Pack:
    spec = pack.spec
    _check_routes(pack, spec)
    _check_symbols(pack, spec.writes, [], ("writes",))
    for key, tables in (("marker", spec.marker), ("entries", [spec.entries]), ("host", [spec.host])):
        for table in tables:
            if table:
                _check_file_name(table.file, (key,))
    if spec.host and spec.host.package and not re.fullmatch(r"(@[\w-][\w.-]*/)?[\w-][\w.-]*", spec.host.package):
        raise InvalidKeyError(f'"{spec.host.package}" is not a package name.', ("host", "package"))
    return pack


def _cases(pack: Pack, data: Any, defaults: dict[str, Any], at: KeyPath, functions: Functions) -> list[Rule]:
    table = validated(data, RuleTable, at)
    if any(rule.id == table.id for rule in pack.rules):
        raise InvalidKeyError(f'The id "{table.id}" is used twice.', (*at, "id"))
    for index, example in enumerate(table.test):
        if (example.before is None) == (example.clean is None) or (example.clean and example.after):
            raise InvalidKeyError('A test has "before" (and perhaps "after"), or "clean".', (*at, "test", index))
    shared = defaults | {key: value for key, value in data.items() if key not in ("id", "case", "test")}
    rules = []
    for index, case in enumerate(data.get("case") or [{}]):
        keys = asdict(validated(shared | case, Keys))
        rule = Rule(id=table.id, pack=pack, examples=table.test, **keys)
        _check_rule(rule, (*at, "case", index) if case else at, functions)
        rules.append(rule)
    _check_rename_tables(rules, [table, *table.case], at)
    return rules


def _check_rename_tables(rules: list[Rule], written: list[Keys], at: KeyPath) -> None:
    """A table may be shared by the cases, so each of its keys need only suit one of them."""
    targets = {target for rule in rules for target in [*rule.targets.values(), *listed(rule.key)]}
    known = targets | set(map(last_name, targets))
    for keys in written:
        for name in keys.rename if isinstance(keys.rename, dict) else ():
            if name not in known:
                raise InvalidKeyError(
                    f'"{name}" is none of the rule\'s symbols.{suggestion(name, known)}', (*at, "rename")
                )


def _check_rule(rule: Rule, at: KeyPath, functions: Functions) -> None:
    def require(condition: object, message: str, *key: str) -> None:
        if not condition:
            raise InvalidKeyError(message, (*at, *key))

    in_code = rule.symbol or rule.module or rule.defines
    require(rule.message.strip(), 'The key "message" is missing.')
    require(not (in_code and rule.file), 'A rule is about code or about a "file", not both.', "file")
    require(bool(rule.file) == bool(rule.key), '"file" and "key" go together.')
    # A rule with no target is one that the engine itself reports, which only built-in packs can arrange.
    require(
        in_code or rule.file or rule.catalogue or rule.pack.built_in,
        'Say what the rule is about: "symbol", "module", "defines", or "file" and "key".',
    )
    require(not (rule.symbol and rule.defines), 'Use "symbol" or "defines", not both.', "defines")
    by_catalogue = rule.catalogue or (rule.module and str(rule.rename).endswith("*"))
    require(rule.pack.catalogue or not by_catalogue, f"This needs a {CATALOGUE_FILE}: see `lastcall pack draft`.")
    require(not (rule.catalogue and in_code), "The catalogue says what this rule is about.", "catalogue")
    require(rule.catalogue != "outdated" or rule.file, 'Say where to report it, with "file" and "key".', "catalogue")
    changes = [key for key in _CHANGES if getattr(rule, key) not in (None, False)]
    require(len(changes) < 2, f"A rule has one change, not {' and '.join(changes)}.", *changes[1:2])
    require(not rule.awaited or rule.rename or rule.transform, '"await" goes with "rename".', "await")
    about_value = rule.file or rule.arg is not None
    for key in ("set", "drop", "equals"):
        require(about_value or not getattr(rule, key), f'"{key}" needs "arg", or "file" and "key".', key)
    for key in ("check", "transform"):
        name = getattr(rule, key)
        if name is not None and name not in functions[key]:
            require(False, f'No {key} is named "{name}".{suggestion(name, functions[key])}', key)
    for key in ("needs", "removed_in"):
        try:
            Version(getattr(rule, key) or "0")
        except InvalidVersion:
            require(False, f'"{getattr(rule, key)}" is not a version such as "2.1.0".', key)
    if rule.file:
        _check_file_name(rule.file, (*at, "file"))
    for key in ("symbol", "defines", "imports"):
        _check_symbols(rule.pack, listed(getattr(rule, key)), [], (*at, key))
    _check_symbols(rule.pack, [], listed(rule.likely), (*at, "likely"))
    for key in ("symbol", "defines"):
        for symbol in listed(getattr(rule, key)):
            require(not symbol.endswith(")"), f'"{symbol}" can never match: end it with a name, not a call.', key)
    if rule.arg is None:
        for symbol in listed(rule.symbol):
            new = rule.rename.get(last_name(symbol)) if isinstance(rule.rename, dict) else rule.rename
            is_unclear = new and re.fullmatch(r"[^@#]*[./][^#]*", new) and symbol.endswith(f"#{last_name(symbol)}")
            require(not is_unclear, f'Say where the module ends in "{new}": write "module#Name".', "rename")
        renamed = (rule.renamed(symbol) for symbol in listed(rule.symbol) + listed(rule.defines))
        _check_symbols(rule.pack, [new for new in renamed if new], [], (*at, "rename"))


def _check_symbols(pack: Pack, symbols: list[str], suffixes: list[str], at: KeyPath) -> None:
    try:
        for suffix in suffixes:
            likely_route(suffix)
        for symbol in symbols:
            pack.route(symbol)
    except ValueError as error:
        raise InvalidKeyError(f"{error}.", at) from None
    for symbol in symbols:
        root = re.match(r"@([\w$]+)[^#]*$", symbol)
        if root and root[1] not in pack.spec.roots:
            raise InvalidKeyError(f'No root is named "{root[1]}".{suggestion(root[1], pack.spec.roots)}', at)


def _check_file_name(name: str, at: KeyPath) -> None:
    if not re.fullmatch(r"[\w.-]+\.(json|toml)", name):
        raise InvalidKeyError(f'"{name}" is not the name of a JSON or TOML file, without a folder.', at)
