"""The idioms of Python libraries that are known by a name alone. No other module keeps such a list."""

import re
from typing import NamedTuple


class Convention(NamedTuple):
    pattern: str
    # Libraries that follow it.
    seen_in: str

    def matches(self, name: str) -> bool:
        return re.fullmatch(self.pattern, name) is not None


# A decorator that makes a method read like an attribute.
PROPERTY_DECORATOR = Convention(
    r"(?i).*(?:property|cache_readonly|reify|memoized_attribute)", "pandas, aiohttp, SQLAlchemy"
)
# A decorator that turns its function into a decorator, by generating the wrapper's code.
DECORATOR_MAKER = Convention(r"decorator", "decorator, wrapt, SQLAlchemy")
# A copy of `inspect.getfullargspec`, which reads more of a code object than the evaluator knows.
ARGUMENT_SPEC = Convention(r".*getfullargspec", "SQLAlchemy")
# A value that stands for "not given", so that no argument equals it.
SENTINEL = Convention(
    r"(?i).*(?:no_?default|missing|sentinel|un_?set|no_?value|not_?(?:set|given)|undefined|deprecated).*",
    "pandas, NumPy, marshmallow",
)
# A string that stands for "not given" where it is a parameter's default.
SENTINEL_DEFAULT = Convention(r"deprecated", "scikit-learn")
# A variable of a helper for warning that holds the version or the day of the removal.
REMOVAL_VARIABLE = Convention(
    r"(?i)(?:\w+_)?remov(?:al|ed?)(?:_(?:in|version|release|date|after))*|gone_in", "Matplotlib, pip"
)
# A context manager inside which warnings do not reach the user.
CATCHES_WARNINGS = Convention(
    r"(?i).*(?:catch|suppress|ignore|filter|silence|rewrite)\w*(?:warn|deprecat).*", "Matplotlib, pandas, SymPy"
)
# A variable that remembers what has been warned of. The first use warns, so its first value counts.
WARNED_FLAG = Convention(r"(?i).*warned.*", "SciPy, Matplotlib")
# A decorator that deprecates the whole of what it decorates, even if its own code cannot be followed.
DEPRECATING_DECORATOR = Convention(r"_?deprecated?(?:_(?:func|function|method|class))?", "deprecation, pyDeprecate")
# A name that is never bound again, so that an argument which names it has its value.
CONSTANT_NAME = Convention(r"[A-Z][A-Z\d_]*", "any that follows PEP 8")
# A variable that is named like a class holds one, and so is not None.
CLASS_NAME = Convention(r"[A-Z]\w*[a-z]\w*", "any that follows PEP 8")
# A class of another package that may have a literal as an instance, such as `numbers.Real` or `six.string_types`.
ABSTRACT_CLASS = Convention(r"(?:collections|numbers|types|typing)\..*|.*types?|.*(?:ABC|abc\.).*", "six, pandas")
