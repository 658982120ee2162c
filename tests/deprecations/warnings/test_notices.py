"""Each program is both checked and run. `# warns` marks a line that must be found, and does warn.

`# may warn` marks one that warns in this run for a reason that the call does not show. No other line warns or is found.
"""

import pytest

from support.libraries import OLD, check_and_run, install


def test_arguments_that_are_given_missing_positional_or_equal(project):
    library = """
        _UNSET = object()
        def order(item, *args, fast=_UNSET, mode="post", **extra):
            if args: old()
            if fast is not _UNSET: old()
            if mode in ("fax", "telex"): old()
            if extra.pop("colour", None) is not None: old()
        def ship(item, carrier=None):
            if carrier is None:
                old()
                carrier = "post"
        def find(key):
            if not isinstance(key, str): old()
    """
    program = """
        import os, shop
        shop.order(1)
        shop.order(1, 2)  # warns
        shop.order(1, fast=None)  # warns
        shop.order(1, fast=os.getpid())  # warns
        shop.order(1, mode="fax")  # warns
        shop.order(1, mode="air")
        shop.order(1, mode="FAX".lower())  # may warn
        shop.order(1, colour="red")  # warns
        shop.order(1, size=3)
        shop.ship(1)  # warns
        shop.ship(1, "air")
        shop.ship(*[1, "air"])
        shop.find(7)  # warns
        shop.find("7")
    """
    check_and_run(project, library, program)


def test_warnings_that_are_not_certain_or_not_deprecations(project):
    library = """
        class Slow(UserWarning): ...
        STRICT = False
        def configure():
            global STRICT
            STRICT = True
        def start():
            if not os.environ.get("SHOP_NEW"): old()
        def stop():
            if STRICT: return
            old()
        def cached(key):
            if os.path.exists(key): return key
            old()
        def weigh(): warnings.warn("Slow, not deprecated.", Slow)
        def either(key):
            if os.path.exists(key): old("A file is deprecated.")
            else: old("A name is deprecated.")
        def hushed():
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                either("")
    """
    program = """
        import shop
        shop.start()  # may warn
        shop.configure()
        shop.stop()
        shop.cached(".")
        shop.weigh()
        shop.either(".")  # warns
        shop.hushed()
    """
    check_and_run(project, library, program)


def test_decorators_of_the_librarys_own(project):
    library = """
        def renamed(before, after):
            def decorate(function):
                @functools.wraps(function)
                def wrapper(*args, **kwargs):
                    if before in kwargs:
                        old(f"{function.__name__}: {before!r} is now {after!r}.")
                        kwargs[after] = kwargs.pop(before)
                    return function(*args, **kwargs)
                return wrapper
            return decorate
        def keywords_only(function):
            allowed = [p for p in inspect.signature(function).parameters.values() if p.kind != p.KEYWORD_ONLY]
            @functools.wraps(function)
            def wrapper(*args, **kwargs):
                if len(args) > len(allowed): old("Pass keywords.")
                return function(*args[:len(allowed)], **kwargs)
            return wrapper
        class Retired:
            def __init__(self, why): self.why = why
            def __call__(self, function):
                def wrapper(*args):
                    old(self.why)
                    return function(*args)
                return wrapper
        @renamed("vat", "tax")
        def total(tax=0): ...
        @keywords_only
        def pack(item, *, tight=False): ...
        @Retired("Gone soon.")
        def count(): ...
    """
    program = """
        from shop import count, pack, total
        total(vat=1)  # warns
        total(tax=1)
        pack(1, True)  # warns
        pack(1, tight=True)
        count()  # warns
    """
    messages = " ".join(each["message"] for each in check_and_run(project, library, program))
    assert "total: 'vat' is now 'tax'." in messages
    assert "Gone soon." in messages


def test_classes_properties_and_subclasses(project):
    library = """
        class Cart:
            @property
            def size(self):
                old()
            @property
            def owner(self): ...
            @owner.setter
            def owner(self, name): old()
            @classmethod
            def load(cls): old()
            def copy(self): return Cart()
        class Bag(Cart):
            def __init__(self): old()
        class Box(Cart):
            @classmethod
            def load(cls): ...
        class Plugin:
            def __init_subclass__(cls): old()
        def carts() -> list[Cart]: return [Cart()]
    """
    program = """
        import shop
        cart = shop.Cart()
        cart.size  # warns
        cart.copy().size  # warns
        cart.owner
        cart.owner = "me"  # warns
        shop.Cart.load()  # warns
        shop.Box.load()
        shop.Bag()  # warns
        for each in shop.carts():
            each.size  # warns
        class Mine(shop.Plugin): ...  # warns
        class Yours(shop.Cart): ...
        Yours().size  # warns
    """
    check_and_run(project, library, program)


def test_modules_and_the_names_that_they_serve(project):
    library = {
        "__init__.py": """
            class Basket: ...
            def __getattr__(name):
                if name == "Bag":
                    old()
                    return Basket
                raise AttributeError(name)
        """,
        "legacy.py": "warnings.warn('shop.legacy is deprecated.', FutureWarning, 2)",
    }
    program = """
        import shop as s
        import shop.legacy  # warns
        from shop import Basket
        from shop import Bag  # warns
        s.Basket
        s.Bag  # warns
    """
    check_and_run(project, library, program)


def test_names_that_are_loaded_on_demand(project):
    library = {
        "__init__.py": """
            import importlib, typing
            if typing.TYPE_CHECKING:
                from shop.carts import total
            def __getattr__(name):
                return vars(importlib.import_module(os.environ.get("SHOP", "shop.carts")))[name]
        """,
        "carts.py": "def total(vat=None):\n    if vat is not None: old()",
    }
    check_and_run(project, library, "import shop\nshop.total()\nshop.total(vat=1)  # warns\n")


def test_what_a_subclass_defines(project):
    library = """
        class Meta(type):
            def __new__(cls, name, bases, body):
                if "Config" in body: old()
                return super().__new__(cls, name, bases, body)
        class Model(metaclass=Meta): ...
        class Plugin:
            def __init_subclass__(cls, title=None):
                if "setup" in cls.__dict__: old()
                if title is None: old()
    """
    program = """
        import shop
        class A(shop.Model):  # warns
            class Config: ...
        class B(shop.Model):
            size = 1
        class C(shop.Plugin, title="c"):  # warns
            def setup(self): ...
        class D(shop.Plugin, title="d"): ...
    """
    check_and_run(project, library, program)


def test_a_class_that_a_function_makes_and_a_property_over_a_decorator(project):
    library = """
        def deprecated(function):
            @functools.wraps(function)
            def wrapper(*args):
                result = function(*args)
                if len(args) > 0: old()
                return result
            return wrapper
        def create():
            class Cart:
                def size(self): old()
                def count(self): ...
            return Cart
        Small = create()
        class Box:
            @property
            @deprecated
            def mass(self): ...
    """
    check_and_run(
        project, library, "import shop\nshop.Small().size()  # warns\nshop.Small().count()\nshop.Box().mass  # warns\n"
    )


def test_a_word_as_the_marker_for_not_given(project):
    library = (
        "def fit(old_data='deprecated'):\n    if not (isinstance(old_data, str) and old_data == 'deprecated'): old()"
    )
    check_and_run(project, library, "import os, shop\nshop.fit()\nshop.fit(os.getpid())  # warns\n")


def test_a_helper_for_warning_is_not_deprecated_itself(project):
    library = """
        def notify(what, pending=False):
            warnings.warn(f"{what} is deprecated.", PendingDeprecationWarning if pending else FutureWarning, 2)
        def warn_of(what): warnings.warn(f"The option {what} is deprecated.", FutureWarning, 2)
    """
    check_and_run(project, library, "import shop\nshop.notify('Mine')  # may warn\nshop.warn_of('fast')  # may warn\n")


def test_a_member_that_the_stub_leaves_out(project):
    library = {"__init__.py": "class Cart:\n    def size(self): old()", "__init__.pyi": "class Cart:\n    id: int"}
    check_and_run(project, library, "import shop\nshop.Cart().size()  # warns\n")


def test_a_member_that_is_deprecated_on_instances_alone(project):
    library = """
        class OnInstance:
            def __get__(self, instance, owner):
                if instance is not None: old()
        class Model:
            fields = OnInstance()
            def save(self, force=None):
                if force is not None: old()
    """
    program = """
        from shop import Model
        class Cart(Model):
            @classmethod
            def of_class(cls): cls.fields
            def of_instance(self):
                self.fields  # warns
                type(self).fields
                self.__class__.fields
        def stated(model: type[Model]): model.fields
        def passed(model): model.fields
        def made():
            class Inner(Model): ...
            Inner.fields
            Inner().fields  # warns
        Cart.fields
        Cart().fields  # warns
        Cart.save(Cart())
        Cart.of_class(), Cart().of_instance(), stated(Cart), passed(Cart), made()
    """
    check_and_run(project, library, program)


def test_an_argument_that_may_be_none(project):
    program = """
        from shop import order
        def forward(fast=None, **options):
            order(fast=fast)
            order(fast=options.get("fast"))
            chosen = options.pop("fast", None)
            order(fast=chosen)
        forward()
    """
    check_and_run(project, "def order(fast=None):\n    if fast is not None: old()", program)


def test_a_fallback_import_does_not_win(project):
    library = {
        "__init__.py": "try:\n    from .new import *\nexcept ImportError:\n    from .legacy import *",
        "new.py": "def total(): ...",
        "legacy.py": "def total(): old()",
    }
    check_and_run(project, library, "import shop\nshop.total()\n")


@pytest.mark.parametrize("name", ["_old", "warn_of_old_settings"])
def test_the_projects_private_functions_and_helpers_for_warning_are_no_api(project, name):
    assert project.check("main.py", OLD.replace("old", name) + f"{name}()\n") == []


def test_a_decorator_that_asks_what_it_decorates(project):
    library = """
        import types
        def retired(function):
            mark = type(function) if isinstance(function, (classmethod, types.MethodType)) else lambda plain: plain
            def wrapper(): old()
            return mark(wrapper)
        @retired
        def total(): ...
    """
    check_and_run(project, library, "import shop\nshop.total()  # warns\n")


def test_a_stub_does_not_hide_the_source(project):
    library = {
        "__init__.py": "def total(): old()\ndef count(): ...",
        "__init__.pyi": "def total(): ...\ndef count(): ...",
    }
    check_and_run(project, library, "import shop\nshop.total()  # warns\nshop.count()\n")


def test_one_overload_of_a_stub(project):
    stub = """
        from typing import overload
        from typing_extensions import deprecated
        @overload
        @deprecated("Pass a string.")
        def find(key: int) -> None: ...
        @overload
        def find(key: str) -> None: ...
    """
    install(project, {"__init__.pyi": stub})
    findings = project.check("main.py", "from shop import find\nfind('a')\nfind(1)\nfind(input())\n")
    assert [each["line"] for each in findings] == [3]


def test_a_use_on_purpose_is_left_alone(project):
    install(project, OLD + "def total(): old()")
    program = """
        import pytest, shop, warnings
        with pytest.warns(DeprecationWarning):
            shop.total()
        with pytest.deprecated_call(), shop.total(): pytest.deprecated_call(shop.total)
        def mine():
            warnings.warn("Mine is old too.", DeprecationWarning)
            shop.total()
        shop.total()
    """
    assert [each["line"] for each in project.check("main.py", program)] == [8]


@pytest.mark.parametrize(
    ("body", "version"),
    [
        ("old('Deprecated since 1.4, and will be removed in shop 3.0.')", "3.0"),
        ("old('Deprecated since 1.4.')", None),
        ("warnings.warn('Old.', RemovedInShop40Warning)", "4.0"),
        ("warnings.warn('It will be removed in 5.0.', ShopDeprecationWarning)", "5.0"),
        ("retire('1.4', removal='3.1')", "3.1"),
    ],
)
def test_the_removal_version(project, body, version):
    helpers = 'class RemovedInShop40Warning(FutureWarning): ...\ndef retire(since, removal): warnings.warn("Old.", FutureWarning, 3)\n'
    helpers += "class ShopDeprecationWarning(UserWarning): ...\n"
    install(project, f"{OLD}{helpers}def total(): {body}")
    [finding] = project.check("main.py", "import shop\nshop.total()\n")
    assert (finding["rule"], finding["removed_in"]) == ("shop/total", version)


@pytest.mark.parametrize(
    "awkward",
    [
        "def odd(): odd(); old()",
        "def odd():\n    while True: x = [x, x]\n    old()",
        "def odd(): x = 'a' * 10**10; y = '%9999999999d' % 1; old(x + y)",
        "from shop.more import odd",
        "class odd(odd):\n    def __init__(self): super().__init__(); old()",
        "def odd(): old(" + "(" * 300 + ")" * 300 + ")",
        "def odd(:\n    old()",
        "open('ran', 'w')\ndef odd(): open('ran', 'w'); old()",
    ],
)
def test_awkward_code_is_not_run_and_hides_nothing_else(project, awkward):
    install(project, {"__init__.py": f"{OLD}def total(): old()\n{awkward}\n", "more.py": "from shop import odd"})
    findings = project.check("main.py", "import shop\nshop.total()\nshop.odd()\n")
    assert findings[0]["rule"] == "shop/total"
    assert not (project.root / "ran").exists()
