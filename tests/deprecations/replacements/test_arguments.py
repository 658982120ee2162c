"""Fixes of arguments, each checked by running the program before and after it."""

import pytest

from support.libraries import install, run_main

SHOP = """
import functools, warnings
_UNSET = object()
def _warn(text): warnings.warn(text, FutureWarning, 3)
def _renamed(old, new):
    def decorate(f):
        @functools.wraps(f)
        def wrapper(*args, **kwargs):
            if old in kwargs:
                _warn(f"{old} is deprecated.")
                kwargs[new] = kwargs.pop(old)
            return f(*args, **kwargs)
        return wrapper
    return decorate
def _by_name(f):
    @functools.wraps(f)
    def wrapper(*args, **kwargs):
        if len(args) > 1:
            _warn("All arguments but the first will be keyword-only.")
        return f(*args, **kwargs)
    return wrapper
def _doubles(f):
    @functools.wraps(f)
    def wrapper(*args, **kwargs):
        if kwargs.pop("twice", False):
            _warn("twice is deprecated.")
            return f(*args, **kwargs) * 2
        return f(*args, **kwargs)
    return wrapper

@_renamed("cols", "subset")
def pick(rows, subset=None): return rows, subset
@_by_name
def drop(labels, axis=0, errors="raise"): return labels, axis, errors
@_doubles
def count(items): return len(items)

def field(*, frozen=False, least=None, **extra):
    min_items = extra.pop("min_items", None)
    if min_items is not None:
        _warn("`min_items` is deprecated, use `least` instead.")
        least = min_items
    if (mutable := extra.get("mutable")) is not None:
        _warn("`mutable` is deprecated, use `frozen` instead.")
        frozen = not extra.pop("mutable")
    return frozen, least, extra
def _check_deprecated(inplace):
    if inplace is _UNSET:
        return False
    _warn("inplace is deprecated.")
    return inplace
def sort(items, reverse=False, inplace=_UNSET):
    inplace = _check_deprecated(inplace)
    return None if inplace else sorted(items, reverse=reverse)
def parse(text, guess=None, base=None):
    if guess is not None:
        _warn("'guess' is deprecated and has no effect.")
    if base is not None:
        _warn("'base' is deprecated and has no effect.")
    return int(text, base or 10)
def every(period):
    if period == "M":
        _warn("'M' is deprecated, please use 'ME' instead.")
        period = "ME"
    if period == "epoch":
        _warn("'epoch' is deprecated, please use 'iso' instead.")
    return period
def wait(seconds=None, ms=None):
    if ms is not None:
        _warn("'ms' is deprecated. Use 'seconds' instead.")
        seconds = ms / 1000
    return seconds

class Field:
    def __init__(self, *, fallback=_UNSET, missing=_UNSET):
        if missing is not _UNSET:
            _warn("The 'missing' argument is deprecated. Use 'fallback' instead.")
            if fallback is _UNSET:
                fallback = missing
        self.fallback = fallback
class Text(Field):
    def __init__(self, strip=False, **kwargs):
        super().__init__(**kwargs)
        self.strip = strip
"""
PROGRAM = "import shop\nn = len('abc')\nprint({})\n"


@pytest.mark.parametrize(
    ("use", "fixed"),
    [
        ("shop.pick([], cols=[n])", "shop.pick([], subset=[n])"),
        ("shop.drop('a', 1, 'ignore')", "shop.drop('a', axis=1, errors='ignore')"),
        ("shop.field(min_items=n)", "shop.field(least=n)"),
        ("shop.sort([2, 1], inplace=False)", "shop.sort([2, 1])"),
        ("shop.parse('1', guess=n)", "shop.parse('1')"),
        ("shop.every('M')", "shop.every('ME')"),
        ("shop.Field(missing=3).fallback", "shop.Field(fallback=3).fallback"),
        ("shop.Text(True, missing=n).fallback", "shop.Text(True, fallback=n).fallback"),
    ],
)
def test_the_fixed_call_does_the_same(project, use, fixed):
    install(project, SHOP)
    project.write("main.py", PROGRAM.format(use))
    output, warned = run_main(project)
    assert warned
    assert project.fixed("main.py", PROGRAM.format(use), "--review") == PROGRAM.format(fixed)
    assert run_main(project) == [output, []]


@pytest.mark.parametrize(
    "use",
    [
        "shop.field(mutable=False)",
        "shop.field(min_items=1, least=2)",
        "shop.sort([2, 1], inplace=True)",
        "shop.parse('11', base=2)",
        "shop.every('epoch')",
        "shop.wait(ms=n)",
        "shop.wait(ms=500)",
        "shop.count([1], twice=True)",
    ],
)
def test_no_fix_where_the_code_would_do_something_else(project, use):
    install(project, SHOP)
    assert project.fixed("main.py", PROGRAM.format(use), "--review") == PROGRAM.format(use)
    assert [finding["fix"] for finding in project.findings()] == [None]
