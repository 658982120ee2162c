"""Each fix is checked by running the program before and after it: the same output, and no warning."""

import shutil
import subprocess
import sys

import pytest

from support.libraries import install, run_main
from support.project import REPOSITORY

SHOP = """
import enum, warnings
def _warn(text="Old."): warnings.warn(text, DeprecationWarning, 3)
def total(items, *, tax=0): return sum(items) + tax
def minus(a, b): return a - b
def _secret(a): return a

def get_total(items, vat=0):
    _warn()
    return total(items, tax=vat)
def subtract(a, b):
    _warn()
    return minus(a, b)
def take_from(b, a):
    _warn()
    return minus(a, b)
def nothing(a):
    _warn()
    return minus(a, a)
def hidden(a):
    _warn("Use _secret instead.")
    return _secret(a)
def add_up(items):
    _warn("Use shop.total() instead.")
    result = sum(items)
    return result
def gross(items, vat):
    _warn("Use total instead.")
    result = sum(items) + vat
    return result
def add(label):
    _warn("Use total instead.")
def lost(items):
    _warn("Use missing instead.")
def box(text, anchor=None): return 0, 0, len(text), 1
def size(text):
    _warn("Use box instead.")
    return len(text), 1
def three(a, b=0, c=9): return a, b, c
def spread(values):
    _warn()
    return three(*values, 0)
def tally(items):
    _warn("Use shop.Basket(items).total() instead.")
    return minus(sum(items), 0)
def sums(items):
    _warn("Use shop.Basket(items).total() instead.")
    return Basket(items).total(), 0
def net(items, *, tax=0):
    _warn("Use total instead.")
    tax = tax or 7
    return total(items, tax=tax)
def weigh(items):
    _warn("Use shop.total(items, tax=rate) instead.")
def each(items):
    _warn("Use total instead.")
    return [total(items)]
def taxed(items, vat=20):
    _warn("Use total instead.")
    assert items
    return total(items, tax=vat)
def plus(items, *, tax=0):
    _warn()
    return total(items, tax=tax)

class Filter(enum.IntEnum):
    SHARP = 1
def __getattr__(name):
    if name == "SMOOTH":
        _warn("Use SHARP or Filter.SHARP instead.")
        return Filter["SHARP"]
    if name == "escape":
        from html import escape
        _warn()
        return escape
    raise AttributeError(name)

class Basket:
    def __init__(self, items): self.items = items
    def total(self): return sum(self.items)
class OldBasket(Basket):
    def __init__(self, *args, **kwargs):
        _warn()
        super().__init__(*args, **kwargs)

class Cart:
    def count(self, kind=None): return 2
    @property
    def weight(self): return 5
    def doubled(self):
        _warn()
        return minus(self.count(), -2)
    def size(self):
        _warn()
        return self.count("all")
    @property
    def mass(self):
        _warn()
        return self.weight
"""
PROGRAM = "import shop\ndef say(x):\n    print(x)\n    return x\nprint({})\n"


@pytest.mark.parametrize(
    ("use", "fixed"),
    [
        ("shop.get_total([1, 2], 3)", "total([1, 2], tax=3)"),
        ("shop.get_total([1, 2])", "total([1, 2])"),
        ("shop.subtract(say(5), say(3))", "shop.minus(say(5), say(3))"),
        ("shop.take_from(3, say(5))", "minus(say(5), 3)"),
        ("shop.add_up([1])", "shop.total([1])"),
        ("shop.Cart().size()", 'shop.Cart().count("all")'),
        ("shop.Cart().doubled()", "minus(shop.Cart().count(), -2)"),
        ("shop.Cart().mass", "shop.Cart().weight"),
        ("shop.spread((1, 2))", "three(*(1, 2), 0)"),
        ("shop.tally([1, 2])", "shop.Basket([1, 2]).total()"),
        ("list(map(shop.plus, [[1]]))", "map(shop.total, "),
        ("int(shop.SMOOTH)", "shop.Filter.SHARP"),
        ("shop.escape('<')", "from html import escape"),
        ("shop.OldBasket([1]).total()", "shop.Basket([1])"),
    ],
)
def test_the_fixed_program_does_the_same(project, use, fixed):
    install(project, SHOP)
    project.write("main.py", PROGRAM.format(use))
    output, warned = run_main(project)
    assert warned
    assert project.fixed("main.py", PROGRAM.format(use)) == PROGRAM.format(use)
    assert fixed in project.fixed("main.py", PROGRAM.format(use), "--review").replace("'", '"')
    assert run_main(project) == [output, []]


@pytest.mark.parametrize(
    "use",
    [
        "shop.take_from(say(3), say(5))",
        "shop.nothing(say(1))",
        "shop.hidden(1)",
        "shop.gross([1], 2)",
        "shop.lost([1])",
        "shop.add('a')",
        "shop.size('a')",
        "shop.weigh([1])",
        "shop.net([1])",
        "shop.sums([1])",
        "shop.each([1])",
        "shop.taxed([1])",
    ],
)
def test_no_fix_reorders_repeats_or_writes_what_is_private_or_does_not_fit(project, use):
    install(project, SHOP)
    assert project.fixed("main.py", PROGRAM.format(use), "--review") == PROGRAM.format(use)
    assert len(project.findings()) == 1


@pytest.mark.parametrize("module", ["billing", ".billing"])
def test_a_fix_imports_the_projects_own_module_as_the_file_does(project, module):
    project.write("my-app/billing.py", SHOP)
    fixed = project.fixed("my-app/main.py", f"from {module} import get_total\nget_total([1], 2)\n", "--review")
    assert fixed == f"from {module} import total\ntotal([1], tax=2)\n"


def test_the_example_works_after_its_fixes(project):
    shutil.copytree(REPOSITORY / "examples/library-invoices", project.root, dirs_exist_ok=True)
    assert project.run("fix", "--review", "--environment", sys.prefix).status == 0
    done = subprocess.run(
        [sys.executable, "-B", "-W", "error", "cli.py", "add", "1", "2"], capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == ("23\n", "")


@pytest.mark.parametrize(("text", "floor"), [("Deprecated since 1.5.", "1.5"), ("Old.", "2.0")])
def test_a_fix_raises_the_floor_to_the_oldest_release_known_to_have_the_new_name(project, text, floor):
    install(project, SHOP.replace("Old.", text))
    project.write("requirements.txt", "shop>=1.0\n")
    assert "shop.minus" in project.fixed("main.py", "import shop\nshop.subtract(2, 1)\n", "--review")
    assert project.read("requirements.txt") == f"shop>={floor}\n"


def test_no_fix_names_a_private_attribute_in_a_string(project):
    body = "warnings.warn('Old.', DeprecationWarning, 2)\n    return getattr(cart, '_size', 0)"
    install(project, f"import warnings\ndef size(cart):\n    {body}\n")
    program = "import shop\nshop.size(input())\n"
    assert project.fixed("main.py", program, "--review") == program
    assert len(project.findings()) == 1
