"""What a pack gains from the installed library, and a library's notices drafted as a pack."""

import tomllib

import pytest

from support.npm import install

PACK = 'format = 1\nname = "shop"\nlanguage = "{}"\nmodules = ["shop", "shop.*", "shop/*"]\n'
RULE = '[[rule]]\nid = "{}"\nsymbol = "{}"\nrename = "{}"\nfix = "safe"\nmessage = "Use $new."\n'


def install_python(project, files):
    project.write("pyproject.toml", 'project = { name = "app", version = "0", dependencies = ["shop>=2.1"] }')
    project.write(".venv/pyvenv.cfg", "version = 3.12.0\n")
    site = ".venv/lib/python3.12/site-packages"
    project.write(f"{site}/shop-2.1.dist-info/METADATA", "Name: shop\nVersion: 2.1\n")
    project.write(f"{site}/shop-2.1.dist-info/RECORD", "".join(f"shop/{name},,\n" for name in files))
    for name, text in files.items():
        project.write(f"{site}/shop/{name}", text)


def write_pack(project, language, module):
    rules = RULE.format("size", f"{module}#Cart.size", "count") + RULE.format("total", f"{module}#total", "price")
    project.write(".lastcall/shop/pack.toml", PACK.format(language) + rules)


def test_a_python_rule_follows_re_exports_returns_and_subclasses(project):
    carts = """
        class Cart:
            def size(self): ...
            def count(self): ...
        class Big(Cart): ...
        class Box:
            def size(self): ...
        def open_cart() -> Big: ...
        def total(): ...
        def price(): ...
    """
    install_python(project, {"__init__.py": "from .carts import *", "carts.py": carts})
    write_pack(project, "python", "shop.carts")
    code = "import shop\nshop.open_cart().{}()\nshop.Box().size()\nshop.{}()\n"
    assert project.fixed("main.py", code.format("size", "total")) == code.format("count", "price")


def test_a_result_that_is_known_on_only_some_paths_is_no_proof_for_a_rule(project):
    carts = """
        class Fake:
            def size(self): ...
            def count(self): ...
            def basket(self): return self
        def open_cart(kind):
            if kind is None:
                return Fake()
            return KINDS[kind]()
    """
    install_python(project, {"__init__.py": carts})
    root = '[roots.cart]\norigin = ["shop#open_cart()"]\n'
    project.write(".lastcall/shop/pack.toml", PACK.format("python") + root + RULE.format("size", "@cart.size", "count"))
    code = "import shop\nshop.open_cart(1).{}()\nshop.open_cart(1).basket().size()\n"
    assert project.fixed("main.py", code.format("size")) == code.format("count")


def test_a_typescript_rule_follows_re_exports_returns_and_subclasses(project):
    carts = """
        export class Cart { size(): 1; count(): 1 }
        export class Big extends Cart {}
        export class Box { size(): 1 }
        export function open(): Promise<Big>;
        export function total(): 1;
        export function price(): 1;
    """
    install(project, {"index.d.ts": "export * from './carts';", "carts.d.ts": carts})
    write_pack(project, "typescript", "shop/carts")
    code = 'import {{ Box, open, {1} }} from "shop";\n(await open()).{0}();\nnew Box().size();\n{1}();\n'
    assert project.fixed("main.ts", code.format("size", "total")) == code.format("count", "price")


def test_a_name_is_not_imported_from_a_module_that_lacks_it(project):
    carts = "export function total(): 1;\nexport function price(): 1;"
    install(project, {"index.d.ts": "export { total } from './carts';", "carts.d.ts": carts})
    write_pack(project, "typescript", "shop/carts")
    assert project.fixed("a.ts", 'import { total } from "shop";\ntotal();\n') == (
        'import { price } from "shop/carts";\nprice();\n'
    )
    fixed = project.fixed("b.ts", 'import * as s from "shop";\ns.total();\n')
    assert fixed.endswith('import { price } from "shop/carts";\nprice();\n')


def test_a_move_does_not_concern_a_module_that_passes_the_name_on(project):
    install(project, {"index.d.ts": "export * from './carts';", "carts.d.ts": "export function total(): 1;"})
    rule = RULE.format("total", "shop/carts#total", "shop/prices#")
    project.write(".lastcall/shop/pack.toml", PACK.format("typescript") + rule)
    found = project.check("a.ts", 'import { total } from "shop";\nimport { total as t } from "shop/carts";')
    assert [each["line"] for each in found] == [2]


def drafted(project):
    outcome = project.run("pack", "draft", "--installed", "shop", "--out", ".lastcall/shop")
    assert outcome.status == 0, outcome.err
    project.write("lastcall.toml", "libraries = false")
    return outcome.out, {
        rule.pop("id"): rule for rule in tomllib.loads(project.read(".lastcall/shop/notices.toml"))["rule"]
    }


def test_a_python_librarys_notices_are_drafted(project):
    carts = """
        import warnings
        class Cart:
            def size(self):
                warnings.warn("Cart.size is deprecated and will be removed in 3.0. Use count.", DeprecationWarning)
                return 1
            def count(self): ...
        def open_cart(fast=None):
            if fast is not None:
                warnings.warn("fast is deprecated: it costs $5", FutureWarning)
        def _hidden():
            warnings.warn("deprecated", DeprecationWarning)
    """
    old = "import warnings\nwarnings.warn('shop.old is deprecated', DeprecationWarning)\ndef f(): ..."
    install_python(
        project,
        {"__init__.py": "from .carts import Cart, open_cart", "carts.py": carts, "old.py": old, "data/sample.py": old},
    )
    _, rules = drafted(project)
    assert sorted(rules) == ["cart-size", "open-cart-fast", "shop-old"]
    assert rules["cart-size"]["removed_in"] == "3.0"
    found = project.check("main.py", "import shop.old\nshop.Cart().size()\nshop.open_cart()\nshop.open_cart(fast=1)\n")
    assert [(each["line"], each["rule"]) for each in found] == [
        (1, "shop/shop-old"),
        (2, "shop/cart-size"),
        (4, "shop/open-cart-fast"),
    ]
    assert found[2]["message"].endswith("it costs $5")


SHOP = """
export class Cart {
  /** @deprecated Use {@link Cart.count}. "旧" goes \\ and works until 2027-01-31. */
  size(): number;
  count(): number;
}
export function open(options: {
  /** @deprecated */
  fast?: boolean }): void;
/** @deprecated */
export function find(id: number): void;
export function find(id: string): void;
"""


def test_a_typescript_librarys_tags_are_drafted(project):
    out, rules = drafted(install(project, SHOP))
    assert "only some overloads are tagged: shop#find." in out
    assert [str(rule.get("removed_after")) for rule in rules.values()] == ["2027-01-31", "None"]
    code = 'import { Cart, open } from "shop";\nnew Cart().size();\nopen({ fast: true });\n'
    assert [found["line"] for found in project.check("main.ts", code)] == [2, 3]
    assert project.fixed("main.ts", code, "--review") == code.replace("size", "count")


def test_drafting_again_keeps_what_was_edited(project):
    drafted(install(project, SHOP))
    edited = project.read(".lastcall/shop/notices.toml").replace("Use Cart.count.", "Count instead.")
    project.write(".lastcall/shop/notices.toml", edited.encode())
    out, rules = drafted(install(project, SHOP + "/** @deprecated To be removed in v2. */\nexport const limit: 1;"))
    assert "1 new rule, from 3 notices in shop 2.1.0" in out
    assert project.read(".lastcall/shop/notices.toml").startswith(edited)
    assert (rules["limit"]["symbol"], rules["limit"]["planned"]) == ("shop#limit", "2")


@pytest.mark.parametrize(
    ("arguments", "message"), [(["--installed", "shop"], "shop is not installed"), ([], "Name either the folders")]
)
def test_a_draft_needs_a_library(project, arguments, message):
    outcome = project.run("pack", "draft", *arguments, "--out", "pack")
    assert (outcome.status, message in outcome.err) == (2, True)
    assert not (project.root / "pack").exists()
