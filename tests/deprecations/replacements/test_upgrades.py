"""Fixes that come from comparing two releases. Each fixed program is run on the new release."""

import subprocess
import sys

import pytest

from support.libraries import SITE, install, run_main

MONEY = "class Money:\n    unit = 'EUR'\n    def cents(self): return 100\n"
SLUG = "def slug(text, sep='-'):\n    words = text.split()\n    return sep.join(words)\n"
EXPLAINS = "def __getattr__(name):\n    if name == 'OLD':\n        raise AttributeError({!r})\n    raise AttributeError(name)\n"


def upgraded(project, old, new, program):
    """The program after `fix --review` for shop 3.0."""
    install(project, old)
    project.write("pyproject.toml", '[project]\nname = "app"\nversion = "0"\ndependencies = ["shop>=1.0"]\n')
    project.write(f"next/{SITE[6:]}/shop-3.0.dist-info/METADATA", "Name: shop\nVersion: 3.0\n")
    project.write("next/pyvenv.cfg", project.read(".venv/pyvenv.cfg"))
    for name, text in new.items():
        project.write(f"next/{SITE[6:]}/shop/{name}", text)
    project.write("main.py", program)
    before = run_main(project)[0]
    fixed = project.fixed("main.py", program, "--review", "--target-environment", "next")
    if fixed != program:
        path = {"PYTHONPATH": f"next/{SITE[6:]}"}
        after = subprocess.run([sys.executable, "-B", "main.py"], env=path, capture_output=True, text=True)
        assert (after.stdout, after.stderr) == (before, "")
    return fixed


def test_an_alias_becomes_the_name_that_remains(project):
    old, new = {"__init__.py": MONEY + "Cash = Money\n"}, {"__init__.py": MONEY}
    assert "shop.Money.unit" in upgraded(project, old, new, "import shop\nprint(shop.Cash.unit)\n")
    assert "shop>=2.0" in project.read("pyproject.toml")


def test_a_definition_is_followed_to_its_new_module_and_the_floor_rises_to_the_target(project):
    old, new = {"__init__.py": "", "utils.py": SLUG}, {"__init__.py": "", "utils.py": "", "text.py": SLUG}
    assert "from shop.text import slug" in upgraded(
        project, old, new, "from shop.utils import slug\nprint(slug('a b'))\n"
    )
    assert "shop>=3.0" in project.read("pyproject.toml")


def test_a_module_that_warns_is_not_reached_through_its_package_instead(project):
    warning = "import warnings\nwarnings.warn('shop.utils is deprecated. Use shop.utils.slug.', DeprecationWarning)\n"
    install(project, {"__init__.py": "", "utils.py": warning + SLUG})
    program = "from shop.utils import slug\nslug('a')\n"
    assert project.fixed("main.py", program, "--review") == program


def test_an_advised_name_is_not_taken_from_a_module_that_only_imports_it(project):
    utils = """
        import texts, warnings
        def old(text):
            warnings.warn("Use 'texts.slug' instead.", DeprecationWarning)
            return texts.slug(text)
    """
    install(project, {"__init__.py": "from . import utils\nfrom .utils import old\n", "utils.py": utils})
    project.write(f"{SITE}/texts.py", "def slug(text): return text\n")
    assert "shop.utils" not in project.fixed("main.py", "import shop\nshop.old('a')\n", "--review")


def test_a_name_that_only_getattr_serves_is_no_replacement(project):
    root = """
        __all__ = ["Chain"]
        def __getattr__(name):
            if name == "Chain":
                from shop.chains import Chain
                return Chain
            raise AttributeError(name)
    """
    chains = """
        from helpers import deprecated
        @deprecated(since="0.1", alternative="Sequence", removal="3.0")
        class Chain: ...
    """
    install(project, {"__init__.py": root, "chains.py": chains})
    program = "from shop.chains import Chain\nChain()\n"
    assert project.check("main.py", program)
    assert project.fixed("main.py", program, "--review") == program


def test_a_module_that_goes_is_replaced_by_one_that_has_all_its_names(project):
    old = {"__init__.py": "from .utils import slug\n", "utils.py": SLUG}
    new = {"__init__.py": "from ._utils import slug\n", "_utils.py": SLUG}
    assert "import shop as lib" in upgraded(project, old, new, "import shop.utils as lib\nprint(lib.slug('a b'))\n")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        # It was there already, as another thing.
        ({"text.py": SLUG}, {"text.py": SLUG}),
        ({"text/__init__.py": SLUG}, {"text/__init__.py": "", "text/words.py": SLUG}),
        ({}, {"text.py": "def slug(page): return page.url\n"}),
        ({}, {"_text.py": SLUG}),
    ],
)
def test_a_like_name_alone_is_no_successor(project, old, new):
    program = "from shop.utils import slug\nprint(slug('a b'))\n"
    old, new = old | {"__init__.py": "", "utils.py": SLUG}, new | {"__init__.py": "", "utils.py": ""}
    assert upgraded(project, old, new, program) == program


def test_only_what_involves_no_class_is_taken_from_a_copy_of_the_old_release(project):
    old = {"__init__.py": SLUG + MONEY}
    new = {"__init__.py": "", "v1/__init__.py": SLUG + MONEY}
    assert "shop.v1" in upgraded(project, old, new, "from shop import slug\nprint(slug('a b'))\n")
    assert "shop.v1" not in upgraded(project, old, new, "from shop import Money\nprint(Money.unit)\n")


@pytest.mark.parametrize(
    ("sentence", "written"),
    [
        ("`shop.OLD` was removed. Use `shop.LIMIT` instead.", "shop.LIMIT"),
        ("`shop.OLD` was removed. Use `5` instead.", "5"),
        ("`shop.OLD` was removed. Use `shop.OTHER` instead.", "shop.OLD"),
        ("`shop.OLD` was removed. Use `shop.LIMIT` with a unit instead.", "shop.OLD"),
    ],
)
def test_the_targets_own_explanation_counts(project, sentence, written):
    both = "LIMIT = 5\nOTHER = 6\n"
    old, new = {"__init__.py": both + "OLD = 5\n"}, {"__init__.py": both + EXPLAINS.format(sentence)}
    assert f"print({written})" in upgraded(project, old, new, "import shop\nprint(shop.OLD)\n")


def test_a_position_that_comes_to_mean_another_parameter_gets_its_name(project):
    price = "def price(net, {}): return net + tax - discount\n"
    old, new = ({"__init__.py": price.format(each)} for each in ("tax=0, discount=0", "discount=0, tax=0"))
    assert "price(10, tax=2)" in upgraded(project, old, new, "import shop\nprint(shop.price(10, 2))\n")


def test_a_keyword_that_goes_is_dropped_only_where_it_changed_nothing(project):
    old = {"__init__.py": "def total(items, tax=0): return sum(items) + tax\n"}
    new = {"__init__.py": "def total(items): return sum(items)\n"}
    assert "total([1])" in upgraded(project, old, new, "import shop\nprint(shop.total([1], tax=0))\n")
    assert "tax=2" in upgraded(project, old, new, "import shop\nprint(shop.total([1], tax=2))\n")


@pytest.mark.parametrize(("body", "written"), [("sum(items) + vat", "vat=2"), ("sum(items) * vat", "tax=2")])
def test_a_keyword_is_renamed_where_nothing_else_has_changed(project, body, written):
    old = {"__init__.py": "def total(items, tax=0): return sum(items) + tax\n"}
    new = {"__init__.py": f"def total(items, vat=0): return {body}\n"}
    assert written in upgraded(project, old, new, "import shop\nprint(shop.total([1], tax=2))\n")


def test_a_fix_that_only_the_target_advises_raises_the_floor_to_it(project):
    start = "import warnings\ndef field(least=None, fewest=None):\n"
    warns = "    if fewest:\n        warnings.warn('Use `least`.', DeprecationWarning, 2)\n        least = fewest\n"
    old, new = {"__init__.py": start + "    return fewest\n"}, {"__init__.py": start + warns + "    return least\n"}
    assert "least=1" in upgraded(project, old, new, "import shop\nprint(shop.field(fewest=1))\n")
    assert "shop>=3.0" in project.read("pyproject.toml")


def test_a_package_that_imports_itself_under_its_short_form_is_not_spelled_twice(project):
    old = {"__init__.py": "OLD = 5\n"}
    new = {"__init__.py": "import shop as sp\nLIMIT = 5\n" + EXPLAINS.format("`sp.OLD` was removed. Use `sp.LIMIT`.")}
    assert "print(shop.LIMIT)" in upgraded(project, old, new, "import shop\nprint(shop.OLD)\n")
