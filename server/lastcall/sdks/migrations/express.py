"""Route patterns of Express 4, which Express 5 refuses or reads as plain text."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from lastcall.deprecations.arguments import list_items
from lastcall.deprecations.context import Match
from lastcall.deprecations.drafts import Draft
from lastcall.fixes.changes import declared_change
from lastcall.model import Withheld

# A wildcard with no name, or a character that is now reserved.
_OLD_SYNTAX = re.compile(r"(?<!\\)(?:\*(?![A-Za-z_$\"])|[()\[\]?+!])")
_OPTIONAL_PARAMETER = re.compile(r"([/.]:\w+)\?")
_LAST_WILDCARD = re.compile(r"(?:^|(?<!:)/)\*$")


def old_route_pattern(match: Match) -> Iterator[Match]:
    paths = (list_items(match.argument.value) or [match.argument]) if match.argument else []
    for path in paths:
        literal = match.context.resolver.literal(match.source, path.value)
        text = literal.source.literal_text(literal.node) if literal else None
        if text and _OLD_SYNTAX.search(text):
            yield match.at(path.value, argument=path, name=text)


def respell_route(match: Match) -> Draft | Withheld:
    new = _LAST_WILDCARD.sub("/{*splat}", _OPTIONAL_PARAMETER.sub(r"{\1}", match.name))
    if _OLD_SYNTAX.search(new):
        return Withheld("A pattern can no longer hold a regular expression. Pass a RegExp, or a list of paths.")
    if "*" in new and match.source.has_text("params[0]"):
        return Withheld("This file reads `params[0]`, which becomes the list `params.splat`.")
    return declared_change(match.but(rule=replace(match.rule, set=new)))
