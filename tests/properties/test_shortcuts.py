"""No filter, cache or earlier state changes a finding, and neither does a comment."""

from contextlib import contextmanager
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lastcall.deprecations import code_matches, reach
from lastcall.deprecations.reader import Reader
from lastcall.semantic.spread import Spread
from lastcall.syntax import open_document
from lastcall.syntax.document import span_of
from lastcall.text import Text
from lastcall.workspace.settings import Options
from lastcall.workspace.vocabulary import Survey, Vocabulary
from lastcall.workspace.workspace import Workspace
from support import libraries
from support.project import TODAY

SHOP = """
import warnings
def _emit(text): warnings.warn(text, DeprecationWarning, stacklevel=5)
def _note(text): _emit(text)
def _retire(text): _note(text)
class Cart:
    def size(self, fast=None):
        if fast is not None:
            warnings.warn("The fast argument is deprecated.", DeprecationWarning)
    def count(self): _retire("count() is deprecated.")
    def copy(self) -> "Cart": ...
def open_cart() -> Cart: ...
"""
KIT = """
export declare class Cart {
  size(options?: { /** @deprecated */ fast?: boolean }): number;
  /** @deprecated Use size. */ count(): number;
  copy(): Cart;
}
export declare function openCart(): Cart;
export declare function each(visit: (cart: Cart) => void): void;
"""
OTHER_FILES = {
    "pyproject.toml": 'project = { name = "app", version = "0", requires-python = ">=3.11", dependencies = ["shop"] }',
    "package.json": '{"name": "app", "dependencies": {"kit": "^2.0.0"}}',
    "node_modules/kit/package.json": '{"name": "kit", "version": "2.0.0", "types": "index.d.ts"}',
    "node_modules/kit/index.d.ts": KIT,
    "carts.py": "from shop import Cart\ndef made() -> Cart: ...\n",
    "carts.ts": 'import { Cart } from "kit";\nexport function made(): Cart { return new Cart(); }\n',
    "clock.py": "from datetime import datetime as Clock\n",
    "notes.py": "class Going(FutureWarning): ...\n",
}
# Ways to come by a cart. `§` stands for a use of it, and `N` makes the names of each block its own.
PYTHON = [
    "import shop\nshop.open_cart()§",
    "from shop import Cart\ncartN = Cart()\nsameN = cartN.copy()\nsameN§",
    "import shop\ndef takeN(cart: shop.Cart):\n    cart§",
    "import shop\ndef takeN(cart):\n    cart§\ntakeN(shop.open_cart())",
    "import shop\ndef makeN():\n    return shop.Cart()\nmakeN()§",
    "import shop\nclass HolderN:\n    def __init__(self):\n        self.heldN = shop.Cart()\n    def use(self):\n        self.heldN§",
    "import shop\nclass HolderN:\n    keptN: shop.Cart\ndef useN(holder: HolderN):\n    holder.keptN§",
    "import shop\nclass MineN(shop.Cart): ...\nclass YoursN(MineN):\n    def use(self):\n        self§",
    "import shop\ndef allN(carts: list[shop.Cart]):\n    for cart in carts:\n        cart§",
    "import shop\nwith shop.Cart() as cartN:\n    cartN§",
    "import shop\nif N:\n    pass\nelif shop.Cart()§:\n    pass",
    "import shop\ntry:\n    pass\nexcept shop.Cart()§:\n    pass",
    "import shop\ndef takeN(cart: 'shop.Cart'):\n    cart§",
    'from shop import Cart\ndef takeN(cart: "Optional[Cart]"):\n    cart§',
    'from shop import Cart\nfrom typing import cast\ncast("Cart", N)§',
    "from carts import made\nmade()§",
    "from shop import *\nopen_cart()§",
    "from datetime import datetime as dayN\ndayN.utcnow()",
    "import cgi as formsN",
    "from clock import Clock\nClock.utcnow()",
    "import warnings\nfrom notes import Going\ndef oldN():\n    warnings.warn('Use new().', Going)\noldN()",
]
TYPESCRIPT = [
    'import * as kitN from "kit";\nkitN.openCart()§;',
    'import { Cart as CartN } from "kit";\nconst cartN = new CartN();\nconst sameN = cartN.copy();\nsameN§;',
    'import type { Cart as CartN } from "kit";\nfunction takeN(cart: CartN) {\n  cart§;\n}',
    'import { each as eachN } from "kit";\neachN((cart) => {\n  cart§;\n});',
    'import { openCart as openN } from "kit";\nconst makeN = () => {\n  return openN();\n};\nmakeN()§;',
    'import { Cart as CartN } from "kit";\nclass HolderN {\n  heldN = new CartN();\n  use() {\n    this.heldN§;\n  }\n}',
    'import type { Cart as CartN } from "kit";\ninterface HolderN {\n  keptN: CartN;\n}\nfunction useN({ keptN }: HolderN) {\n  keptN§;\n}',
    'import { Cart as CartN } from "kit";\nclass MineN extends CartN {\n  use() {\n    this§;\n  }\n}',
    'import { Cart as CartN } from "kit";\nclass HolderN {\n  constructor(private givenN: CartN) {}\n  use() {\n    this.givenN§;\n  }\n}',
    'const { openCart: openN } = require("kit");\nconst boxN = { cart: openN() };\nboxN.cart§;',
    'import * as kitN from "kit";\ndo {} while (kitN.openCart()§);',
    'import { made as madeN } from "./carts";\nmadeN()§;',
    "/** @deprecated */\nfunction oldN() {}\n\noldN();",
]
JAVASCRIPT = [
    '/** @param {import("kit").Cart} cart */\nfunction takeN(cart) {\n  cart§;\n}',
    'import { Cart as CartN } from "kit";\n/** @type {CartN} */\nconst cartN = globalThis.given;\ncartN§;',
]
LANGUAGES = {
    "main.py": (PYTHON, [".count()", ".size(fast=True)", ".weight()", ".size(slow=1)"], "#"),
    "main.ts": (TYPESCRIPT, [".count()", ".size({ fast: true })", ".weight()"], "//"),
    "main.js": (JAVASCRIPT, [".count()", ".weight()"], "//"),
}
COMMENTS = ["deprecated", "DeprecationWarning warnings.warn", "import cgi", "utcnow count 🦞", 'from "left-pad"']


@pytest.fixture
def app(project):
    libraries.install(project, SHOP)
    for name, text in OTHER_FILES.items():
        project.write(name, text)
    return project


@contextmanager
def without_filters():
    def survey(_, source, environments):
        return Survey(frozenset(), source.specifiers, True)

    def references(spread, imports):
        spread._scan(span_of(spread._source.root))
        return [*spread._pending, *spread._found]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reach.ReachableRules, "_around", None)
        patch.setattr(reach.ReachableRules, "_may_have_argument", lambda *_: True)
        patch.setattr(reach.ReachableRules, "has_module_rules", lambda *_: True)
        patch.setattr(code_matches, "_imports_something_else", lambda *_: False)
        patch.setattr(Vocabulary, "survey", survey)
        patch.setattr(Spread, "references", references)
        patch.setattr(Reader, "noticed_names", lambda _, path, specifiers, words, text: frozenset(words))
        yield


def program(blocks):
    return "".join(f"{way.replace('§', use)}\n".replace("N", str(n)) for n, (way, use) in enumerate(blocks))


def checked(app, name, *flags):
    return [(each["line"], each["rule"], each["status"], each["evidence"]) for each in app.findings(name, *flags)]


def after_edit(app, name, before, after):
    """The findings of a workspace in which the file was open with another text."""
    workspace, path = Workspace(Options(fixed_day=date.fromisoformat(TODAY))), app.root / name
    for text in (before, after):
        workspace.put(open_document(path, Text.of(text)))
        analysis = workspace.settled(path)
    line_of = analysis.document.text.line_of
    return [(line_of(each.span.start) + 1, each.rule.code, each.status, each.evidence) for each in analysis.findings]


@pytest.mark.parametrize("name", LANGUAGES)
def test_each_way_gives_what_it_gives_with_no_filter(app, name):
    ways, uses, _ = LANGUAGES[name]
    for way in ways:
        app.write(name, program([(way, use) for use in uses]))
        found = checked(app, name, "--no-cache")
        with without_filters():
            assert found == checked(app, name, "--no-cache") != [], way


@pytest.mark.stress
@pytest.mark.parametrize("name", LANGUAGES)
@settings(max_examples=25)
@given(data=st.data())
def test_findings_depend_on_the_code_alone(app, name, data):
    ways, uses, mark = LANGUAGES[name]
    programs = st.lists(st.tuples(st.sampled_from(ways), st.sampled_from(uses)), min_size=1, max_size=4).map(program)
    earlier, text = data.draw(programs), data.draw(programs)
    app.write(name, earlier)
    checked(app, name)
    app.write(name, text)
    expected = checked(app, name, "--no-cache")
    assert checked(app, name) == checked(app, name) == expected
    assert sorted(after_edit(app, name, earlier, text)) == sorted(expected)
    with without_filters():
        assert checked(app, name, "--no-cache") == expected
    lines = text.splitlines()
    lines[data.draw(st.integers(0, len(lines) - 1))] += f"  {mark} {data.draw(st.sampled_from(COMMENTS))}"
    app.write(name, "\n".join(lines) + "\n")
    assert checked(app, name) == expected
