"""Routes: how a value is reached from an SDK, spelled as one string so that matching is a look-up.

A route starts at a module (`acme/client#`, or `acme.client` in Python), at a pack's named root
(`$api`) or at an unknown origin (`?`). Steps follow: `.name` takes a member, `()` takes what a call
returns, `(0)` or `(name)` takes an argument, and `[text]` keeps only calls whose first argument is that text.
In Python, `(**)` takes a call's keyword arguments as one object, and `.*` any item of a list or dictionary.
"""

import re

from lastcall.model import Language

ROOT = "$"
UNKNOWN = "?"
# Where a module's own exports go: `export#` in any file, `entry#` only in one that the host loads.
EXPORT = "export#"
ENTRY = "entry#"
# How a trace through JavaScript spells the step to any element of a list.
_ELEMENT = "[]"

_STEPS = re.compile(r"[\w$]+(?:\.[\w$]+|\.\*|\([\w$]*\)|\(\*\*\)|\[[\w$:.-]+\])*")


def module_route(module: str, language: Language) -> str:
    # Python reaches a submodule as an attribute, so there a module is just a longer chain of members.
    return module if language == "python" else f"{module}#"


def root_route(root: str) -> str:
    return ROOT + root


def likely_route(suffix: str) -> str:
    return f"{UNKNOWN}.{_checked(suffix, suffix)}"


def route_of(symbol: str, language: Language) -> str:
    """Turn `module#Name.member` or `@root.member` into a route."""
    module, found, steps = symbol.partition("#")
    if module + found in (EXPORT, ENTRY):
        return f"{module}#.{_checked(steps, symbol)}" if steps else symbol
    if found and module and steps == "()":
        return module_route(module, language) + steps
    if found and module:
        return f"{module_route(module, language)}.{_checked(steps, symbol)}"
    if symbol.startswith("@"):
        if language == "typescript" and symbol.endswith(".*"):
            return f"{route_of(symbol.removesuffix('.*'), language)}.{_ELEMENT}"
        return root_route(_checked(symbol[1:], symbol))
    raise ValueError(f'"{symbol}" is not a symbol: write "module#Name" or "@root.member"')


def is_symbol(text: str) -> bool:
    return "#" in text or text.startswith("@")


def last_name(symbol: str) -> str:
    return symbol.rpartition("#")[2].rpartition(".")[2]


def _checked(steps: str, symbol: str) -> str:
    if not _STEPS.fullmatch(steps):
        raise ValueError(f'"{symbol}" is not a chain of names such as "Client.fetch"')
    return steps
