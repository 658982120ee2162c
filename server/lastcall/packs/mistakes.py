"""Finds the mistakes in a rule whose keys all have the right type, such as a rule that can never match."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain

from packaging.version import InvalidVersion, Version

from lastcall.model import KeyPath, Language
from lastcall.packs.catalogue import CATALOGUE_FILE
from lastcall.packs.rules import ArgumentChange, Pack, Rule
from lastcall.packs.schema import Keys, listed
from lastcall.packs.symbols import is_symbol, last_name, likely_route
from lastcall.packs.templates import ANY_VALUE, PLACEHOLDER, REST, as_code, imported_names, own_name
from lastcall.packs.validation import InvalidKeyError, suggestion

# The names that a rule may give for "check" and for "transform".
Functions = Mapping[str, Collection[str]]
# The names in a piece of code that need an import, or None if it does not parse.
UnknownNames = Callable[[Language, str], list[str] | None]
# A message, and the key that it is about.
_Mistakes = Iterator[tuple[str, str | None]]

_MODULE = {"python": re.compile(r"(?:\w+\.)*(?:\w+\*?|\*)"), "typescript": re.compile(r"[^\s*#]+\*?")}
_VALUE_KEYS = ("equals", "equals_code", "equals_type", "set", "set_code", "drop")


@dataclass(frozen=True)
class RuleChecker:
    functions: Functions
    unknown_names: UnknownNames

    def check(self, rule: Rule, at: KeyPath) -> None:
        """Raises the first mistake."""
        _raise_first(chain(_in_target(rule), _in_changes(rule), self._in_functions(rule), _in_versions(rule)), at)
        if rule.file:
            check_file_name(rule.file, (*at, "file"))
        for key in ("symbol", "defines", "imports"):
            check_symbols(rule.pack, listed(getattr(rule, key)), [], (*at, key))
        for keys in (rule, *rule.further):
            check_symbols(rule.pack, [code for code in listed(keys.equals_code) if is_symbol(code)], [], at)
        check_symbols(rule.pack, [], listed(rule.likely), (*at, "likely"))
        _raise_first(chain(_never_matching(rule), _in_rename(rule), self._in_code(rule)), at)
        if rule.arg is None:
            renamed = (rule.renamed(symbol) for symbol in listed(rule.symbol) + listed(rule.defines))
            check_symbols(rule.pack, [new for new in renamed if new], [], (*at, "rename"))

    def _in_functions(self, rule: Rule) -> _Mistakes:
        for key, known in self.functions.items():
            name = getattr(rule, key)
            if name is not None and name not in known:
                yield f'No {key} is named "{name}".{suggestion(name, known)}', key

    def _in_code(self, rule: Rule) -> _Mistakes:
        pieces = [("template", code) for code in listed(rule.template)] + [("add", code) for code in rule.add.values()]
        pieces += [("set_code", keys.set_code) for keys in (rule, *rule.further) if keys.set_code is not None]
        for key, code in pieces:
            yield from ((message, key) for message in _in_placeholders(rule, key, set(PLACEHOLDER.findall(code))))
            names = self.unknown_names(rule.pack.language, as_code(code))
            if names is None or not code.strip():
                yield f"The {key} `{code}` does not parse.", key
            known = {ANY_VALUE, *imported_names(rule.imports)}
            if key == "template":
                known.update(filter(None, map(own_name, listed(rule.symbol))))
            for name in names or ():
                if name not in known:
                    yield f'`{name}` is not defined. List it in "imports", as "module#{name}".', key


def _raise_first(mistakes: Iterator[tuple[str, str | None]], at: KeyPath) -> None:
    for message, key in mistakes:
        raise InvalidKeyError(message, (*at, key) if key else at)


def _in_target(rule: Rule) -> _Mistakes:
    in_code = rule.symbol or rule.module or rule.defines
    if not rule.message.strip():
        yield 'The key "message" is missing.', None
    if in_code and rule.file:
        yield 'A rule is about code or about a "file", not both.', "file"
    if bool(rule.file) != bool(rule.key):
        yield '"file" and "key" go together.', None
    # A rule with no target is one that the engine itself reports, which only built-in packs can arrange.
    if not (in_code or rule.file or rule.catalogue or rule.pack.built_in):
        yield 'Say what the rule is about: "symbol", "module", "defines", or "file" and "key".', None
    if rule.symbol and rule.defines:
        yield 'Use "symbol" or "defines", not both.', "defines"
    if (rule.catalogue or (rule.module and str(rule.rename).endswith("*"))) and not rule.pack.catalogue:
        yield f"This needs a {CATALOGUE_FILE}: see `lastcall pack draft`.", None
    if rule.catalogue and in_code:
        yield "The catalogue says what this rule is about.", "catalogue"
    if rule.homeless and rule.catalogue != "removed":
        yield '"homeless" goes with catalogue = "removed".', "homeless"
    if rule.catalogue == "outdated" and not rule.file:
        yield 'Say where to report it, with "file" and "key".', "catalogue"


def _in_changes(rule: Rule) -> _Mistakes:
    if any(keys.arg is None for keys in rule.also):
        yield 'Each item of "also" needs "arg".', "also"
    yield from _in_argument(rule, rule)
    for keys in rule.further:
        yield from _in_argument(rule, keys)
    for key in ("rename", "set", "set_code", "drop", "pass_by", "add", "also"):
        if rule.template and _says(rule, key):
            yield f"A template rewrites the whole use, so it cannot stand beside {key}.", "template"
    if rule.file and rule.rename and rule.set is not None:
        yield "A rule about a file has one change, not rename and set.", "set"
    if rule.awaited and not (rule.rename or rule.transform):
        yield '"await" goes with "rename".', "await"
    if rule.awaited and (rule.add or rule.also):
        yield '"await" cannot stand beside "add" or "also".', "await"
    if rule.add and not (rule.rename or rule.unless_key or rule.arg is not None):
        yield 'The rule would report its own fix. Name the new keyword in "unless_key".', "add"
    for key in ("add", "also", "template"):
        if _says(rule, key) and not (rule.symbol or rule.likely or rule.homeless):
            yield f'"{key}" needs "symbol".', key
    for symbol in listed(rule.imports):
        if "*" in symbol or own_name(symbol) is None:
            yield f'"{symbol}" cannot be imported: write "module#Name".', "imports"


def _in_argument(rule: Rule, keys: Rule | ArgumentChange) -> _Mistakes:
    def at(key: str) -> str:
        return key if keys is rule else "also"

    for key in _VALUE_KEYS:
        suits_file = rule.file and key in ("equals", "set", "drop")
        if _says(keys, key) and keys.arg is None and not (rule.defines or suits_file):
            others = '"defines", or "file" and "key"' if key in ("equals", "set", "drop") else 'or "defines"'
            yield f'"{key}" needs "arg", {others}.', at(key)
    changes = [key for key in ("rename", "pass_by", "set", "set_code", "drop") if _says(keys, key)]
    if (keys.drop and changes[1:]) or {"set", "set_code"} <= {*changes}:
        yield f"One value cannot have both {changes[-2]} and {changes[-1]}.", at(changes[-1])
    for key in ("passed", "pass_by"):
        if _says(keys, key) and keys.arg is None:
            yield f'"{key}" needs "arg".', at(key)
    parameters = rule.parameters or []
    is_listed = keys.arg in parameters or keys.arg in range(len(parameters))
    other_way = "position" if isinstance(keys.arg, str) else "keyword"
    if not is_listed and (keys.pass_by or keys.passed == other_way):
        yield f'List "parameters", so that the argument {keys.arg} has both a name and a position.', at("arg")
    if keys.pass_by and rule.pack.language != "python":
        yield 'Only Python has keywords, so "pass_by" does not apply.', at("pass_by")


def _says(keys: Rule | ArgumentChange, key: str) -> bool:
    return getattr(keys, key) not in (None, False, [], {})


def _in_versions(rule: Rule) -> _Mistakes:
    for key in ("needs", "deprecated_in", "removed_in", "last_works_in", "only_before"):
        try:
            Version(getattr(rule, key) or "0")
        except InvalidVersion:
            yield f'"{getattr(rule, key)}" is not a version such as "2.1.0".', key


def _never_matching(rule: Rule) -> _Mistakes:
    for key in ("symbol", "defines", "module"):
        for target in listed(getattr(rule, key)):
            if reason := _why_unreachable(rule.pack, target, is_module=key == "module"):
                yield f'"{target}" can never match: {reason}.', key
    for key in ("arg", "used_as", "with_key"):
        if getattr(rule, key) is not None and not (rule.symbol or rule.likely):
            yield f'The rule can never match: "{key}" is about the uses of a "symbol".', key
    if rule.arg is not None and rule.used_as not in (None, "call"):
        yield 'The rule can never match: only a call has an "arg".', "used_as"
    if rule.arg in listed(rule.unless_key):
        yield f'The rule can never match: "{rule.arg}" is both in "arg" and in "unless_key".', "unless_key"
    is_keyword = isinstance(rule.arg, str) and (rule.arg.isidentifier() or rule.pack.language != "python")
    if rule.arg is not None and not is_keyword and not (isinstance(rule.arg, int) and rule.arg >= 0):
        yield f"The rule can never match: {rule.arg!r} is neither a keyword nor a position from 0, unquoted.", "arg"
    for key in ("lacks_parameter", "each"):
        if getattr(rule, key) and not rule.defines:
            yield f'The rule can never match: "{key}" is about what the user "defines".', key


def _why_unreachable(pack: Pack, target: str, *, is_module: bool) -> str | None:
    module, found, _ = (target, "#", "") if is_module else target.partition("#")
    if found and not _MODULE[pack.language].fullmatch(module):
        return f'"{module}" is not the name of a module, with a `*` only at its end'
    if is_module:
        return None
    if target.endswith((")", "]", "*", "#")):
        return "end it with a name, not a call" if target.endswith(")") else "end it with a name"
    if not found and "." not in target:
        return "name a member of the root"
    return None


def _in_rename(rule: Rule) -> _Mistakes:
    if rule.arg is not None:
        return
    for symbol in listed(rule.symbol):
        new = rule.rename.get(last_name(symbol)) if isinstance(rule.rename, dict) else rule.rename
        if new and re.fullmatch(r"[^@#]*[./][^#]*", new) and own_name(symbol):
            yield f'Say where the module ends in "{new}": write "module#Name".', "rename"
        module, _, name = (rule.renamed(symbol) or "").rpartition("#")
        if "*" in name or ("*" in module and not symbol.startswith(f"{module}#")):
            yield f'"{new}" has a `*`, so it does not say what to write.', "rename"


def _in_placeholders(rule: Rule, key: str, names: set[str]) -> Iterator[str]:
    if key != "template":
        allowed = {"value"} if key == "set_code" else set()
        yield from (f"`${name}` means nothing in {key}." for name in sorted(names - allowed))
        return
    numbered = {int(name) for name in names if name.isdecimal()}
    taken = numbered | {index for index, name in enumerate(rule.parameters or ()) if name in names}
    first_free = min(set(range(len(taken) + 1)) - taken)
    if REST not in names and first_free < max(numbered, default=0):
        yield f"The template fits no call: it leaves out `${first_free}`, and must use every argument."


def check_rename_tables(rules: list[Rule], written: list[Keys], at: KeyPath) -> None:
    """A table may be shared by the cases, so each of its keys need only suit one of them."""
    targets = {target for rule in rules for target in [*rule.targets.values(), *listed(rule.key), str(rule.arg)]}
    known = targets | set(map(last_name, targets))
    names = (name for keys in written if isinstance(keys.rename, dict) for name in keys.rename)
    for name in names:
        if name not in known:
            raise InvalidKeyError(f'"{name}" is none of the rule\'s symbols.{suggestion(name, known)}', (*at, "rename"))


def check_symbols(pack: Pack, symbols: list[str], suffixes: list[str], at: KeyPath) -> None:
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


def check_file_name(name: str, at: KeyPath) -> None:
    if not re.fullmatch(r"[\w.-]+\.(json|toml)", name):
        raise InvalidKeyError(f'"{name}" is not the name of a JSON or TOML file, without a folder.', at)
