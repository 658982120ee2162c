"""Each line of a program is called broken if, and only if, the real interpreter fails on it."""

import pytest

from support.libraries import SITE, install
from support.project import code
from support.upgrades import NEXT, broken_lines, failing_lines, findings, install_next, upgraded

UPGRADES = {
    "names and modules": (
        {
            "__init__.py": "from .carts import *\nCash = 1",
            "carts.py": "def fill(): ...\ndef tip(): ...",
            "old.py": "x = 1",
        },
        {"__init__.py": "from .carts import *", "carts.py": "def fill(): ...", "stub.py": ""},
        "import shop\nshop.Cash\nshop.fill()\nshop.tip()\nimport shop.old\nfrom shop.old import x\nfrom shop import carts",
    ),
    "a private name behind a star": (
        "_check = _kept = 1\ndef fill(): ...",
        {
            "__init__.py": "from .carts import *\nfrom .listed import *",
            "carts.py": "_check = 1\ndef fill(): ...",
            "listed.py": "_kept = 1\n__all__ = ['_' + 'kept']",
        },
        "from shop import _check\nfrom shop import _kept, fill",
    ),
    "members": (
        "class Base:\n  def a(self): ...\nclass Cart(Base, dict):\n  b = c = 1\n  def keys(self): ...",
        "class Base: ...\nclass Cart(Base, dict):\n  c = 1",
        "from shop import Cart\nCart().a()\nCart.b\nCart().c\nCart().keys()",
    ),
    "members of an enum": (
        "import enum\nclass Size(enum.Enum):\n  S = 1\n  M = 2",
        "import enum\nclass Size(enum.Enum):\n  M = 2",
        "from shop import Size\nSize.S\nSize.M.name\nSize.M.value",
    ),
    "members of an enum that the module copies": (
        "S = M = 1",
        "import enum, sys\nclass Size(enum.Enum):\n  M = 2\nmodule = sys.modules[__name__]\n"
        "for item in Size:\n  setattr(module, item.name, item.value)",
        "import shop\nshop.S\nshop.M",
    ),
    "a call of the base's constructor": (
        "class Opts:\n  def __init__(self, meta, ordered=0): ...",
        "class Opts:\n  def __init__(self, meta): ...",
        "import shop\nshop.Opts.__init__(shop.Opts(1), 1, ordered=1)\nshop.Opts.__init__(shop.Opts(1), 1)",
    ),
    "parameters": (
        "def f(a, b=1, c=2): ...\ndef g(a, b=1): ...\ndef h(a, b=1): ...",
        "def f(a, *, b=1): ...\ndef g(a, b): ...\ndef h(a, /, **more): ...",
        "from shop import f, g, h\nf(1, c=2)\nf(1, 2)\nf(1, b=2)\ng(1)\ng(*[1, 2])\ng(1, b=2)\nh(a=1)\nh(1, b=2)",
    ),
    "a keyword that a constructor passes to its base": (
        "class Field:\n  def __init__(self, missing=0, load=0): ...\nclass Text(Field): ...",
        "class Field:\n  def __init__(self, load=0): ...\n"
        "class Text(Field):\n  def __init__(self, size=0, **rest):\n    super().__init__(**rest)",
        "from shop import Text\nText(missing=1)\nText(load=1)",
    ),
    "a constructor that the program's own class inherits": (
        "class Check:\n  def __init__(self, reply=None, size=0): ...",
        "class Check:\n  def __init__(self, reply): ...",
        "import shop\nclass Mine(shop.Check): ...\nMine()\nMine(1)\nMine(1, size=2)",
    ),
    "a field of a dataclass": (
        "from dataclasses import dataclass\n@dataclass\nclass Box:\n  size: int = 0\n  tint: int = 0",
        "from dataclasses import dataclass\n@dataclass\nclass Box:\n  size: int = 0",
        "from shop import Box\nBox(tint=1)\nBox(size=1)\nBox(1)",
    ),
    "the positions and defaults of a dataclass": (
        "class Box:\n  def __init__(self, *given, **named): ...",
        code("""
            from dataclasses import KW_ONLY, InitVar, dataclass, field
            from typing import ClassVar
            @dataclass
            class Base:
                size: int
                tint: int = 0
                count: ClassVar[int]
                _: KW_ONLY
                owner: str = field(repr=False)
            @dataclass(frozen=False)
            class Box(Base):
                tint: int
                seal: InitVar[int] = 0
                area: int = field(init=False)
                tags: list = field(default_factory=list, kw_only=True)
                def __post_init__(self, seal):
                    self.cache = self.area = 1
        """),
        code("""
            from shop import Box
            Box(1, owner="a")
            Box(1, 2, 3, owner="a", tags=[])
            Box(1, 2, 3, 4, owner="a")
            Box(1)
            Box(owner="a")
            Box(1, size=1, owner="a")
            Box(1, owner="a", area=1)
            Box(1, owner="a", cache=1)
            Box(1, owner="a", count=1)
        """),
    ),
    "a dataclass that takes only keywords": (
        "import dataclasses\n@dataclasses.dataclass\nclass Box:\n  size: int = 0",
        "import dataclasses\n@dataclasses.dataclass(kw_only=True)\nclass Box:\n  size: int = 0",
        "from shop import Box\nBox(1)\nBox(size=1)\nBox()",
    ),
    "dataclasses whose fields only a run shows": (
        "class Helped:\n  def __init__(self, *given, **named): ...\nTyped = Late = Helped",
        code("""
            from dataclasses import dataclass, field
            from typing import TYPE_CHECKING
            ONLY = {"kw_only": False}
            def named(): return field(default=0, kw_only=True)
            @dataclass
            class Helped:
                size: int = named()
                tint: int = 0
            @dataclass
            class Typed:
                if TYPE_CHECKING:
                    size: int
            @dataclass(**ONLY)
            class Late:
                size: int
        """),
        "from shop import Helped, Typed, Late\nHelped(1, size=1)\nTyped()\nLate(1)\nHelped(other=1)",
    ),
    "a quoted cast": (
        "class Cart:\n  size = 1\ndef make() -> Cart: return Cart()",
        "class Cart: ...\ndef make() -> Cart: return Cart()",
        'import shop, typing\ntyping.cast("shop.Cart", eval("shop.make()")).size\ntyping.cast("Any", shop.make())',
    ),
    "a helper that raises": (
        "def grab(): ...\ndef drop(): ...\ndef take(fast=0): ...\nclass Cart:\n  size = 1",
        code("""
            def _fail(text): raise RuntimeError(text)
            def _deprecation(old, new): _fail("{} was removed in shop 3.0. Use {}.".format(old, new))
            def grab():
                _deprecation("grab", "take")
            _GONE = "drop has been removed."
            def drop():
                raise NotImplementedError(_GONE)
            def take(fast=0):
                if fast:
                    _deprecation("fast", "nothing")
            class Cart:
                @property
                def size(self):
                    _deprecation("size", "len")
        """),
        "import shop\nshop.grab()\nshop.drop()\nshop.take()\nshop.take(fast=1)\nshop.Cart().size\nshop.Cart.size",
    ),
    "an item of what cannot be iterated": (
        "class Cart:\n  size = 1\nclass Till:\n  def __getitem__(self, key): return Cart()",
        "from typing import NoReturn\nclass Cart: ...\nclass Till:\n  def __getitem__(self, key): return Cart()\n"
        "  def __next__(self) -> NoReturn: raise TypeError",
        "import shop\nshop.Till()['a'].size",
    ),
    "a method that is called through its class": (
        "class Cart:\n  def add(self, item, fast=0): ...",
        "class Cart:\n  def add(self, item): ...",
        "from shop import Cart\nCart.add(Cart(), 1)\nCart.add(Cart(), 1, fast=1)\nCart().add(1, 2)",
    ),
    "errors that explain a removal": (
        {"__init__.py": "Cash = 1\ndef field(**extra): ...", "old.py": ""},
        {
            "__init__.py": code("""
                def __getattr__(name):
                    raise AttributeError("Cash was removed." if name == "Cash" else name)
                def field(**extra):
                    if "const" in extra:
                        raise TypeError("`const` is removed.")
            """),
            "old.py": "raise ImportError('Use shop.new.')",
        },
        "import shop\nshop.Cash\nshop.field(const=1)\nshop.field(title=1)\nimport shop.old",
    ),
}
# The new release has each name in a way that no plain definition shows.
HIDDEN = {
    "a submodule behind a star": {
        "__init__.py": "from .parts import *",
        "parts/__init__.py": "from .tip import Cart",
        "parts/tip.py": "class Cart:\n  size = 1",
    },
    "a helper that fills its caller": {
        "__init__.py": "from .lazy import serve\nserve({'tip': 1})\nclass Cart:\n  size = 1",
        "lazy.py": "import sys\ndef serve(names):\n  scope = sys._getframe(1).f_globals\n  scope |= names",
    },
    "a loop over globals": "for n in ['tip']:\n  globals()[n] = 1\nclass Cart:\n  size = 1",
    "a loop's variable": "for tip in [1]: ...\nclass Cart:\n  for size in [1]: ...",
    "a global statement": "def up():\n  global tip\n  tip = 1\nup()\nclass Cart:\n  def __init__(self): self.size, _ = 1, 2",
    "setattr": "tip = 1\nclass Cart: ...\nfor n in ['size']:\n  setattr(Cart, n, 1)",
    "an assignment from outside": "tip = 1\nclass Cart: ...\nCart.size = 1",
    "a helper that sets it on an instance": "tip = 1\ndef weigh(cart): cart.size = 1\n"
    "class Cart:\n  def __init__(self): weigh(self)",
    "__getattr__": "def __getattr__(n): return {'tip': 1}[n]\nclass Cart:\n  def __getattr__(self, n): return 1",
    "a decorator": "tip = 1\ndef has(n):\n  return lambda c: setattr(c, n, 1) or c\n@has('size')\nclass Cart: ...",
    "a decorator that fills its module": code("""
        import sys
        def export(cls):
            for name in ["tip"]:
                setattr(sys.modules[cls.__module__], name, 1)
            return cls
        @export
        class Cart:
            size = 1
    """),
    "a function that extends __all__": {
        "__init__.py": "from .parts import *",
        "parts.py": "__all__ = ['Cart']\ndef share(n): __all__.append(n)\ntip = 1\nshare('tip')\nclass Cart:\n  size = 1",
    },
    "a helper that is given the globals": "def add(names, **more): names.update(more['to'])\n"
    "add(globals(), to={'tip': 1})\nclass Cart:\n  size = 1",
    "a module that another takes the place of": {
        "__init__.py": "import sys\ndel sys.modules['shop']\nimport loader",
        "../loader.py": "import sys, parts\nsys.modules['shop'] = parts",
        "../parts.py": "tip = 1\nclass Cart:\n  size = 1",
    },
    "a base that is made": "from collections import namedtuple\ntip = 1\nclass Cart(namedtuple('C', 'size', defaults=[1])): ...",
    "the standard library": "from os import sep as tip\nclass Cart:\n  from os import sep as size",
}


@pytest.mark.parametrize("name", UPGRADES)
def test_what_the_new_release_refuses_is_broken_before_and_after_the_upgrade(app, name):
    flags = upgraded(app, *UPGRADES[name])
    failing = failing_lines(app, NEXT)
    assert failing
    assert failing_lines(app, SITE) == broken_lines(app) == []
    assert broken_lines(app, *flags) == failing
    assert broken_lines(app, "--environment", app.root / NEXT) == failing


@pytest.mark.parametrize("name", HIDDEN)
def test_a_name_that_is_bound_out_of_sight_is_not_gone(app, name):
    flags = upgraded(app, "tip = 1\nclass Cart:\n  size = 1", HIDDEN[name], "import shop\nshop.tip\nshop.Cart().size")
    assert failing_lines(app, NEXT) == []
    assert broken_lines(app, *flags) == broken_lines(app, "--environment", app.root / NEXT) == []


@pytest.mark.parametrize("hidden", [{"fast.abi3.so": ""}, {"fast.py": "def ("}, {"fast.py": b"\xff\xfe\0"}])
def test_a_module_that_cannot_be_read_may_have_any_name(app, hidden):
    new = {"__init__.py": "from .fast import *", **hidden}
    flags = upgraded(
        app, {"__init__.py": "add = 1", "fast.py": "add = 1"}, new, "import shop.fast\nshop.add\nshop.fast.add"
    )
    assert broken_lines(app, *flags) == []


def test_a_position_that_means_another_parameter_is_broken_and_one_that_is_renamed_is_not(app):
    old, new = "def f(net, tax=0, off=0): ...", "def f(amount, off=0, tax=0): ..."
    [found] = findings(app, *upgraded(app, old, new, "import shop\nshop.f(1, 2)\nshop.f(1)"))
    assert (found["line"], found["rule"]) == (2, "shop/f.tax")


def test_a_subclass_meets_a_new_abstract_method_and_a_dropped_hook(app):
    old = "import abc\nclass Till(abc.ABC):\n  def on_close(self): ..."
    new = "import abc\nclass Till(abc.ABC):\n  @abc.abstractmethod\n  def audit(self): ..."
    program = """
        import shop
        class Mine(shop.Till):
            def on_close(self): ...
            def helper(self): ...
        class Ready(shop.Till):
            def audit(self): ...
    """
    found = findings(app, *upgraded(app, old, new, program))
    assert [(each["line"], each["status"]) for each in found] == [(2, "removed"), (3, "deprecated")]


def test_a_call_through_super_and_a_member_of_self_are_judged(app):
    old = "class Field:\n  default = 1\n  def __init__(self, missing=0): ..."
    program = """
        import shop
        class Mine(shop.Field):
            def __init__(self):
                super().__init__(missing=1)
                print(self.default, self._own())
            def _own(self): ...
    """
    flags = upgraded(app, old, "class Field:\n  def __init__(self): ...", program)
    assert [each["line"] for each in findings(app, *flags)] == [4, 5]
    assert broken_lines(app, "--environment", app.root / NEXT) == [4, 5]


def test_a_gap_that_both_releases_have_is_seen_beside_an_owner_that_is_not(app):
    cart = "class Cart:\n  def __getattr__(self, name): raise AttributeError\n"
    old = f"{cart}  size = 1\ndef make(): return Cart() if True else eval('1')"
    flags = upgraded(app, old, f"{cart}def make(): return Cart()", "import shop\nshop.make().size")
    assert broken_lines(app, *flags) == failing_lines(app, NEXT) == [2]


def test_a_dropped_name_that_all_still_lists_is_gone(app):
    flags = upgraded(app, "__all__ = ['tip']\ntip = 1", "__all__ = ['tip']", "import shop\nshop.tip")
    assert broken_lines(app, *flags) == failing_lines(app, NEXT) == [2]


@pytest.mark.parametrize(("renamed", "lines"), [("'slow', 'quick'", [2]), ("'fast', 'quick'", [])])
def test_a_keyword_that_a_decorator_kept_alive_is_gone_with_it(app, renamed, lines):
    library = code("""
        import functools, warnings
        def renamed(old, new):
            def decorate(function):
                @functools.wraps(function)
                def wrapper(*given, **named):
                    if old in named:
                        warnings.warn(f"{old} is deprecated.", DeprecationWarning, 2)
                        named[new] = named.pop(old)
                    return function(*given, **named)
                return wrapper
            return decorate
        @renamed(%s)
        def pay(quick=0): ...
    """)
    flags = upgraded(app, library % "'fast', 'quick'", library % renamed, "import shop\nshop.pay(fast=1)")
    assert broken_lines(app, *flags) == failing_lines(app, NEXT) == lines


def test_a_module_is_not_gone_after_an_import_of_it_that_may_fail(app):
    install(app, "")
    app.write("main.py", "try:\n  import shop.fast\n  shop.fast.add()\nexcept Exception:\n  pass\n")
    assert broken_lines(app) == []


def test_a_library_s_import_is_not_of_the_file_beside_it_with_that_name(app):
    install(app, {"__init__.py": "from .tools import pay", "tools/__init__.py": "pay = 1", "tools/kiosk.py": ""})
    tools = {"tools/__init__.py": "from .inner import pay", "tools/inner.py": "from kiosk import fee\npay = 1"}
    install_next(app, {"__init__.py": "from .tools import pay", "tools/kiosk.py": "", **tools})
    app.write(f"{SITE}/kiosk-1.0.dist-info/METADATA", "Name: kiosk\nVersion: 1.0\n")
    app.write(f"{SITE}/kiosk/__init__.py", "fee = 1")
    app.write("main.py", "import shop.tools.kiosk\nimport shop")
    assert broken_lines(app, "--target-environment", app.root / NEXT) == []


def test_the_class_that_a_handler_catches_is_judged(app):
    program = "import shop\ntry:\n  pass\nexcept shop.CartTypeError:\n  pass"
    assert broken_lines(app, *upgraded(app, "class CartTypeError(Exception): ...", "", program)) == [4]


def test_a_rule_keeps_its_id_from_the_warning_to_the_removal(app):
    old = "import warnings\nclass Cart:\n  def sum(self):\n    warnings.warn('Old.', DeprecationWarning, 2)"
    flags = upgraded(app, old, "class Cart: ...", "import shop\nshop.Cart().sum()")
    runs = [findings(app), findings(app, *flags), findings(app, "--environment", app.root / NEXT)]
    assert [[(each["rule"], each["status"]) for each in found] for found in runs] == [
        [("shop/Cart.sum", "deprecated")],
        [("shop/Cart.sum", "removed")],
        [("shop/Cart.sum", "removed")],
    ]


def test_a_removal_that_the_target_has_put_off_is_no_break(app):
    old = "import warnings\ndef f():\n  warnings.warn('f will be removed in shop 2.5.', DeprecationWarning, 2)"
    [found] = findings(app, *upgraded(app, old, old.replace("2.5", "4.0"), "import shop\nshop.f()"))
    assert (found["status"], found["removed_in"]) == ("deprecated", "4.0")


def test_a_function_that_the_library_itself_calls_takes_no_argument_with_it(app):
    old = """
        import warnings
        def rank(graph, alpha=0.8):
            return rank_slowly(graph, alpha)
        def rank_slowly(graph, alpha):
            warnings.warn("shop.rank_slowly is deprecated and will be removed in shop 3.0.", DeprecationWarning, 2)
    """
    old = code(old) + "    print(graph)\n" * 50
    flags = upgraded(app, old, "def rank(graph, alpha=0.8): ...", "import shop\nshop.rank(input(), alpha=0.5)")
    assert findings(app, *flags) == []


def test_a_warning_of_the_target_alone_is_reported(app):
    new = "import warnings\ndef f():\n  warnings.warn('f will be removed in shop 4.0.', DeprecationWarning, 2)"
    [found] = findings(app, *upgraded(app, "def f(): ...", new, "import shop\nshop.f()"))
    assert (found["status"], found["removed_in"]) == ("deprecated", "4.0")


def test_a_package_that_imports_what_another_has_dropped_is_broken(app):
    flags = upgraded(app, "def quote(): ...", "", "import shop\nimport kiosk")
    app.write(f"{SITE}/kiosk-1.0.dist-info/METADATA", "Name: kiosk\nVersion: 1.0\n")
    app.write(f"{SITE}/kiosk/__init__.py", '"""\nfrom shop import example\n"""\nfrom . import urls')
    app.write(f"{SITE}/kiosk/urls.py", "from shop import quote")
    assert findings(app) == []
    [found] = findings(app, *flags)
    assert found["line"] == 2
    assert "kiosk 1.0 cannot be imported: it imports `shop.quote`, which shop 3.0 lacks" in found["message"]


@pytest.mark.parametrize(
    "program",
    [
        "try:\n  from shop import gone\nexcept ImportError:\n  gone = None\nprint(gone)",
        "try:\n  from shop import Cart\nexcept ImportError:\n  from shop import gone",
        "def _older():\n  from shop import gone\n  gone()\ntry:\n  from shop import Cart\nexcept ImportError:\n  _older()",
        "import shop\nif hasattr(shop, 'gone'):\n  shop.gone()",
        "import shop\nif shop.VERSION < (2,):\n  shop.gone()",
        "import shop, pytest\nwith pytest.raises(AttributeError):\n  shop.gone",
        "import shop\ndef f(cart: shop.Cart, kind):\n  if isinstance(cart, kind):\n    cart.gone",
        "import shop\ndef f(cart: shop.Cart):\n  cart.wheels\n  cart.add(1, fast=True)",
        "import shop\ndef f(cart: shop.Cart):\n  cart.mine\ndef g(it):\n  it.mine = 1",
        "import shop\nshop.Cart().view.anything",
        "import shop\nis_old = shop.VERSION < (2,)\nif is_old:\n  shop.gone()",
        "import shop\nshop.Maker('Made', (), {'size': 1}).size",
        "import shop\nshop.current.anything",
        "import shop\ndef f(amount: shop.Amount):\n  amount.anything",
        "import shop\nwith shop.Cart() as trolley:\n  trolley.wheels",
        "import shop\ngetattr(shop, f'{input()}Kind'), shop.__getattribute__",
        "import shop\ngetattr(shop, 'gone', None), hasattr(shop.Cart(), 'gone')",
        "import shop\nclass Mine(shop.View, shop.Trolley):\n  def f(self): self.wheels, super().add(1)",
        "import shop\nclass Mixin(shop.View):\n  def f(self): self.wheels\nclass Mine(Mixin, shop.Trolley): ...",
        "import shop\ndef f(cart: shop.Cart):\n  cart._get_current_object()",
    ],
)
def test_code_that_knows_more_than_the_declarations_is_not_broken(app, program):
    library = """
        VERSION = (2, 0)
        class View:
            def __get__(self, cart, kind): return cart.anything
        class Cart:
            view = View()
            def __enter__(self): return Trolley()
            def add(self, item): ...
        class Maker(type): ...
        class Amount: ...
        class Loose(Amount):
            def __getattr__(self, name): ...
        current = Cart()
        def configure(other):
            import shop
            shop.current = other
        class Trolley(Cart):
            wheels = 4
            def add(self, item, fast=False): ...
    """
    install(app, library)
    app.write("main.py", f"import shop\nshop.missing\n{program}")
    assert broken_lines(app) == [2]


def test_a_call_that_neither_release_takes_is_not_blamed_on_the_target(app):
    library = """
        class Node:
            def __init__(self, kind=None): ...
        class Value(Node):
            def __init__(self, value, kind=None): ...
    """
    program = """
        import shop
        class Mixin(shop.Node): ...
        class Word(Mixin, shop.Value):
            def __init__(self): super().__init__(1, kind=2)
        shop.Node(size=1)
    """
    found = findings(app, *upgraded(app, library, library, program))
    assert [(each["line"], each["message"].partition(" shop")[0]) for each in found] == [(5, "Broken in")]


def test_a_fallback_function_that_other_code_calls_too_is_broken(app):
    install(app, "Cart = 1")
    fallback = "try:\n  from shop import Cart\nexcept ImportError:\n  _older()"
    app.write("main.py", f"def _older():\n  from shop import gone\n{fallback}\n_older()")
    assert broken_lines(app) == [2]
