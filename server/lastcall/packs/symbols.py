"""Reads the symbols that a pack writes, such as `acme/client#Client.fetch` and `@api.on[stop](1)`, as routes."""

import re
from functools import lru_cache

from lastcall.model import Language
from lastcall.routes import ELEMENT, ENTRY, EXPORT, UNTRACED, Route, member, parse_route, parse_steps

_STEPS = re.compile(r"[\w$]+(?:\.[\w$]+|\.\*|\([\w$]*\)|\(\*\*\)|\[[\w$:.-]+\])*")
_TAKEN_BY_HOST = {route.start: route for route in (EXPORT, ENTRY)}


def module_route(module: str, language: Language) -> Route:
    """Python reaches a submodule as an attribute, so there a module is a chain of members."""
    top, *inner = module.split(".") if language == "python" else [module]
    return Route(top).member(*inner)


def root_route(root: str) -> Route:
    return Route(root, origin="root")


def likely_route(suffix: str) -> Route:
    _check(suffix, suffix)
    return UNTRACED.then(*parse_steps(suffix))


@lru_cache(maxsize=1024)
def route_of(symbol: str, language: Language) -> Route:
    """Raises `ValueError` unless it is `module#Name.member` or `@root.member`."""
    module, found, steps = symbol.partition("#")
    if found and module:
        if steps != ("" if module in _TAKEN_BY_HOST else "()"):
            _check(steps, symbol)
        return (_TAKEN_BY_HOST.get(module) or module_route(module, language)).then(*parse_steps(steps))
    if not symbol.startswith("@"):
        raise ValueError(f'"{symbol}" is not a symbol: write "module#Name" or "@root.member"')
    _check(symbol[1:], symbol)
    route = parse_route(symbol)
    is_element = language == "typescript" and route.steps[-1:] == (member("*"),)
    return route.holder.then(ELEMENT) if is_element else route


def is_symbol(text: str) -> bool:
    return "#" in text or text.startswith("@")


def last_name(symbol: str) -> str:
    return symbol.rpartition("#")[2].rpartition(".")[2]


def _check(steps: str, symbol: str) -> None:
    if not _STEPS.fullmatch(steps):
        raise ValueError(f'"{symbol}" is not a chain of names such as "Client.fetch"')
