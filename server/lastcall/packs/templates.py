"""The placeholders in the code that packs write."""

import re

from lastcall.packs.schema import Names, listed

PLACEHOLDER = re.compile(r"\$(\w+|\*)")
# `$*` stands for the arguments that the template does not name.
REST = "*"
# A name that reads like any other variable, to put in the place of a placeholder.
ANY_VALUE = "__value__"


def as_code(template: str) -> str:
    """The template as code that can be parsed."""
    return PLACEHOLDER.sub(ANY_VALUE, re.sub(r",\s*\$\*|\$\*\s*,", "", template))


def imported_names(imports: Names | None) -> set[str]:
    return {symbol.partition("#")[2] for symbol in listed(imports)}


def own_name(symbol: str) -> str | None:
    """`connect` of `acme#connect`, which a template may call again without importing it. A member has none."""
    name = symbol.partition("#")[2]
    return name if name and "." not in name else None
