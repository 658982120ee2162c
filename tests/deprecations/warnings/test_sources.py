"""The general sources of notices, the conventions of libraries, and what must not be taken for a notice."""

import json

import pytest

from lastcall.syntax.python import conventions
from lastcall.syntax.python.deprecations import docstring_deprecation
from support.libraries import OLD, check_and_run, install

# For each convention, a library that follows it, and a program whose right result depends on it.
CONVENTIONS = {
    "PROPERTY_DECORATOR": (
        "reify = property\nclass Cart:\n    @reify\n    def size(self): old()",
        "shop.Cart().size  # warns",
    ),
    "DECORATOR_MAKER": (
        """
        def decorator(caller): return eval("lambda c: lambda f: lambda *a, **k: c(f, *a, **k)")(caller)
        @decorator
        def retired(function, *args, **kwargs): old()
        @retired
        def total(): ...
        """,
        "shop.total()  # warns",
    ),
    "ARGUMENT_SPEC": (
        """
        def own_getfullargspec(function): return eval("inspect.getfullargspec")(function)
        def retired(function):
            first = own_getfullargspec(function).args[0]
            def wrapper(**kwargs):
                if first in kwargs: old()
            return wrapper
        @retired
        def total(vat=0): ...
        """,
        "shop.total(vat=1)  # warns\nshop.total()",
    ),
    "SENTINEL": (
        "no_default = eval('object()')\ndef total(vat=no_default):\n    if vat is not no_default: old()",
        "shop.total(os.getpid())  # warns\nshop.total()",
    ),
    "SENTINEL_DEFAULT": (
        """
        def fit(data="deprecated"):
            if data != "deprecated": old()
        def mode(kind):
            if kind != "deprecated": old()
        """,
        "shop.fit(os.getpid())  # warns\nshop.fit()\nshop.mode('DEPRECATED'.lower())\nshop.mode('loud')  # warns",
    ),
    "CATCHES_WARNINGS": (
        """
        def suppress_deprecations(): return warnings.catch_warnings(action="ignore")
        def total():
            with suppress_deprecations(): old()
        """,
        "shop.total()",
    ),
    "WARNED_FLAG": (
        "_warned = False\ndef total():\n    global _warned\n    if not _warned: old()\n    _warned = True",
        "shop.total()  # warns",
    ),
    "DEPRECATING_DECORATOR": (
        """
        def deprecated(text):
            return eval("lambda t: lambda f: lambda **k: old() if 'vat' not in t or k else None")(text)
        @deprecated("Use count().")
        def total(): ...
        @deprecated("Leave vat out.")
        def count(vat=0): ...
        """,
        "shop.total()  # warns\nshop.count()",
    ),
    "CONSTANT_NAME": (
        "FAX, POST = 'fax', 'post'\ndef send(by):\n    if by == FAX: old()",
        "shop.send(shop.FAX)  # warns\nshop.send(shop.POST)",
    ),
    "CLASS_NAME": (
        "Cart = eval('dict')\ndef total(kind=Cart):\n    if kind is not None: old()",
        "shop.total()  # warns",
    ),
    "ABSTRACT_CLASS": (
        "import numbers\ndef total(amount):\n    if not isinstance(amount, numbers.Rational): old()",
        "shop.total(1)",
    ),
}


@pytest.mark.parametrize("name", CONVENTIONS)
def test_a_convention(project, name):
    library, program = CONVENTIONS[name]
    check_and_run(project, library, f"import os, shop\n{program}\n")


def test_the_removal_in_a_variable(project):
    install(project, OLD + "def _retire(gone_in): warnings.warn('Old.', FutureWarning, 3)\ndef total(): _retire('3.1')")
    assert [each["removed_in"] for each in project.check("main.py", "import shop\nshop.total()\n")] == ["3.1"]


def test_every_convention_has_a_test():
    names = {name for name, each in vars(conventions).items() if isinstance(each, conventions.Convention)}
    assert names == {*CONVENTIONS, "REMOVAL_VARIABLE"}


def test_a_warning_that_depends_on_what_is_installed(project):
    library = {
        "__init__.py": """
            try:
                import shop_extra
            except ImportError:
                HAS_EXTRA = False
            else:
                HAS_EXTRA = True
                warnings.warn("The extra is deprecated.", DeprecationWarning, 2)
            def total():
                if HAS_EXTRA: old()
        """,
        "legacy.py": "try:\n    import shop\nexcept ImportError: pass\nelse: warnings.warn('Old.', FutureWarning, 2)",
    }
    check_and_run(project, library, "import shop\nshop.total()\nimport shop.legacy  # warns\n")


def test_a_subclass_is_not_its_base_but_hands_on_its_keywords(project):
    library = """
        class Field:
            def __init__(self, missing=None):
                if self.__class__ is Field: old()
                if missing is not None: old("missing is deprecated.")
    """
    program = """
        import shop
        class Upper(shop.Field):
            def __init__(self, **options):
                super().__init__(**options)
        shop.Field()  # warns
        Upper()
    """
    check_and_run(project, library, program)
    findings = project.check("main.py", project.read("main.py") + "Upper(missing='x')\n")
    assert [each["rule"] for each in findings] == ["shop/Field", "shop/Field.missing"]


def test_helpers_tables_and_metaclasses(project):
    library = """
        from typing import NamedTuple
        def _note(): warnings.warn("Old.", FutureWarning, 5)
        def _retire(): _note()
        def _check(): _retire()
        def tally(): _check()
        class _Going(NamedTuple):
            unset: object
        _RETIRED = {"strict": _Going(None)}
        def read(strict=None):
            given = locals().copy()
            for name, going in _RETIRED.items():
                if given[name] != going.unset: old()
        class Settings:
            @classmethod
            def gather(cls, body):
                if body.get("Options") is not None: warnings.warn("Old.", DeprecationWarning)
        class Meta(type):
            def __new__(cls, name, bases, body):
                Settings.gather(body)
                return super().__new__(cls, name, bases, body)
        class Record(metaclass=Meta): ...
    """
    program = """
        import shop
        shop.tally()  # warns
        shop.read(strict=False)  # warns
        shop.read()
        class Old(shop.Record):  # warns
            class Options: ...
        class New(shop.Record): ...
    """
    check_and_run(project, library, program)


def test_receivers_hooks_operators_and_unpacked_keywords(project):
    library = """
        class Column:
            def pairs(self): old()
            def __add__(self, other): old("Adding is deprecated.")
            def __sub__(self, other): ...
        class Sheet:
            def __init__(self, depots=None):
                if depots is not None: old()
            def _column(self): return Column()
            def __getitem__(self, key): return self._column()
            def __getattr__(self, name):
                if name == "rows": old("rows is deprecated.")
            def __setattr__(self, name, value):
                if name == "title": old("title is deprecated.")
        def load():
            def build(): return Column()
            if os.environ.get("SHOP"): return eval("Column()")
            return build()
    """
    program = """
        import shop
        shop.Sheet()["price"].pairs()  # warns
        shop.load().pairs()  # warns
        shop.load() + 1  # warns
        shop.load() - 1
        shop.Sheet().rows  # warns
        shop.Sheet().cells
        shop.Sheet().title = "a"  # warns
        shop.Sheet().name = "a"
        options, changed = {"depots": 1}, {"depots": 1}
        changed.clear()
        shop.Sheet(**options)  # warns
        shop.Sheet(**changed)
    """
    check_and_run(project, library, program)


def lines_found(project, library, program):
    install(project, library)
    return [each["line"] for each in project.check("main.py", program)]


def test_a_warning_of_any_class_that_says_so(project):
    library = """
import warnings
def a(): warnings.warn("a() is deprecated.")
def b(): warnings.warn("b() will be removed in shop 3.", RuntimeWarning)
def c(): warnings.warn("Empty rows will be removed in place.")
def d(): warnings.warn("d() is slow, but not deprecated.", UserWarning)
"""
    assert lines_found(project, library, "import shop\nshop.a()\nshop.b()\nshop.c()\nshop.d()\n") == [2, 3]


def test_a_docstring_behind_a_stub_and_a_star(project):
    source = 'def tally():\n    """Adds.\n\n    .. deprecated:: 1.8\n        It will be removed in shop 3.0.\n    """'
    install(project, {"__init__.py": "from .sums import *", "__init__.pyi": "", "sums.py": source})
    [finding] = project.check("main.py", "import shop\nshop.tally()\n")
    assert (finding["rule"], finding["removed_in"]) == ("shop/tally", "3.0")


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (".. deprecated:: 1.8", ""),
        (".. deprecated:: 1.8 Use `total`.", "Use `total`."),
        (".. deprecated:: 1.8\r\n   This function\r\n   is slow.\r\n\r\nMore.", "This function is slow."),
        (".. deprecated:: 1.8\n   :meth:`Cart.tally` is deprecated.", ":meth:`Cart.tally` is deprecated."),
        (".. deprecated:: 1.8\n   The `vat` argument is deprecated.", None),
        (".. deprecated:: 1.8\n   Passing a list.", None),
        (".. deprecated:: 1.8\n   Negative amounts will raise.", None),
        ("Parameters\n----------\nvat : int\n    .. deprecated:: 1.8", None),
        ("Notes\n-----\n.. deprecated:: 1.8", None),
        (".. deprecated:: 1.8 *fast*", None),
        (".. deprecated:: 1.8\n   Counting by weight.", None),
        (".. deprecated:: 1.8\n   It is deprecated to call this with an empty cart.", None),
        (".. deprecated:: 1.8\n   This function currently rounds down.", None),
    ],
)
def test_only_a_directive_on_the_whole_function_counts(body, text):
    assert docstring_deprecation(f'"""Adds.\n\n{body}\n"""', "tally") == text


def test_one_overload_of_a_setter(project):
    stub = """
from typing import overload
from typing_extensions import deprecated
class Cart:
    @property
    def limit(self) -> int: ...
    @limit.setter
    @overload
    @deprecated("Pass 0.")
    def limit(self, value: None) -> None: ...
    @limit.setter
    @overload
    def limit(self, value: int) -> None: ...
"""
    program = "import shop\ncart = shop.Cart()\ncart.limit = None\ncart.limit = 5\ncart.limit = input()\ncart.limit\n"
    assert lines_found(project, {"__init__.pyi": stub}, program) == [3]


def test_code_too_deep_to_evaluate_is_said_to_be_unchecked(project):
    install(project, OLD + "def total(): old(" + " + ".join(["'a'"] * 1200) + ")")
    project.write("main.py", "import shop\nshop.total()\n")
    assert [each["kind"] for each in json.loads(project.run("check", "--format", "json").out)["unchecked"]] == [
        "library"
    ]
