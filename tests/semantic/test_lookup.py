from pathlib import Path

import pytest

from lastcall.deprecations.reader import Reader
from lastcall.routes import parse_route
from support.summaries import Files

MAIN = Path("main.py")
CARTS = """
from typing import Generic, Self, TypeVar
import typing as t
T = TypeVar("T")
class Base:
    def size(self): ...
    def copy(self) -> Self: ...
    def again(self: T) -> T: ...
class Cart(Base):
    def __enter__(self): return self
    @classmethod
    def make(cls): return cls()
class Box(Generic[T]):
    def get(self) -> T: ...
    def __iter__(self) -> t.Iterator[T]: ...
class Shelf(Box[Cart]):
    def __init__(self): self.first = Cart()
    @property
    def kind(self) -> type[Cart]: ...
async def open_cart() -> "Cart | None": ...
def by_name() -> dict[str, list[Cart]]: ...
def on(use: t.Callable[[Cart], None]): ...
Alias = Cart
"""
SHOP = {
    "shop/__init__.py": "from . import carts\nfrom .carts import *\nfrom .carts import Cart as Bag",
    "shop/carts.py": CARTS,
    "shop/more.py": "from shop import Cart",
}


def identities(route, files=SHOP, importer=MAIN):
    return Reader(Files(files)).identities(importer, parse_route(route))


@pytest.mark.parametrize(
    "steps",
    [
        ".Cart()",
        ".Bag{}",
        ".Alias()",
        ".carts.Cart.make()",
        ".more.Cart().copy().again()",
        ".Cart().__enter__()",
        ".open_cart()",
        ".Shelf().get()",
        ".Shelf().[]",
        ".Shelf().first",
        ".Shelf().kind()",
        ".by_name().get().[]",
        ".on(use)(0)",
    ],
)
def test_python_routes_reach_a_class_and_its_base(steps):
    own, base = identities("shop.carts#.Cart.size")
    assert identities(f"shop#{steps}.size") == (own, base)
    assert identities("shop.carts#.Base.size") == (base,)


def test_a_member_that_is_gone_has_the_identity_of_each_base():
    assert identities("shop#.Base.gone")[0] in identities("shop#.Cart().gone")


def test_a_re_export_counts_only_under_the_same_name_and_in_one_direction():
    declared, passed_on = identities("shop.carts#.Cart")[0], identities("shop#.Cart")[0]
    assert identities("shop.more#.Cart")[1:] == (passed_on, declared)
    assert passed_on not in identities("shop.carts#.Cart")
    assert declared not in identities("shop#.Bag")


def test_a_shared_base_comes_after_both_of_its_subclasses():
    files = {"m.py": "class A:\n x = 1\nclass B(A): ...\nclass C(A):\n x = 2\nclass D(B, C): ..."}
    assert identities("m#.D.x", files)[-1] == identities("m#.C.x", files)[0]


def test_only_what_the_words_reach_is_read():
    files = Files(
        {
            "shop/index.d.ts": "export { a } from './a';\nexport { b } from './b';",
            "shop/a.d.ts": "export const a: { one: import('./one').One; two: import('./two').Two };",
            "shop/one.d.ts": "export interface One {\n/** @deprecated */\nold: 1;\n/** @deprecated */\nunused: 1 }",
            "shop/two.d.ts": "export interface Two {}",
            "shop/b.d.ts": "export const b: 1;",
        }
    )
    assert Reader(files).noticed_names(Path("main.ts"), ["shop"], {"a", "one", "old"}) == {"old"}
    assert sorted(files.read) == ["shop/a.d.ts", "shop/index.d.ts", "shop/one.d.ts"]


def test_modules_that_all_re_export_each_other_end():
    stars = "".join(f"export * from './m{index}';\n" for index in range(30))
    files = {f"m{index}.d.ts": stars for index in range(30)} | {"m29.d.ts": f"{stars}export const a: 1;"}
    assert len(identities("m0#.a", files, Path("main.ts"))) > 1
    assert len(identities("m0#.missing", files, Path("main.ts"))) == 1
