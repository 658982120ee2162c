"""A member is called gone on what a value really is, as the interpreter sees it."""

import pytest

from support.libraries import SITE
from support.project import code
from support.upgrades import NEXT, broken_lines, failing_lines, upgraded

SHOP = code("""
    import contextlib
    from typing import Iterator
    class Cart:
        %s
        @property
        def twin(self) -> "Cart": return self
    class Table:
        def __getitem__(self, key) -> Cart: return Cart()
        def __iter__(self): yield "a"
    class Pending:
        def __await__(self):
            yield from ()
            return Cart()
    class Factory:
        def __new__(cls): return Cart()
    def carts() -> list[Cart]: return [Cart()]
    def by_name() -> dict[str, Cart]: return {"a": Cart()}
    async def fetch() -> Cart: return Cart()
    @contextlib.contextmanager
    def opened() -> Iterator[Cart]: yield Cart()
""")
PROGRAM = "import asyncio, functools, shop\n%s\n"

OTHER_OBJECTS = """\
for name in shop.by_name(): name.upper()
for name, cart in shop.by_name().items(): name.upper()
for label in shop.Table(): label.upper()
(name,) = shop.by_name(); name.upper()
def names(carts: dict[str, shop.Cart]): return [name.upper() for name in carts]
names(shop.by_name())
shop.carts()[1:].append(1)
def rest(carts: list[shop.Cart]): carts[1:].sort()
rest([])
shop.fetch().close()
async def stop(): asyncio.create_task(shop.fetch()).cancel(); (await shop.Pending()).twin
asyncio.run(stop())
shop.Factory().twin
shop.Cart.twin.fget
functools.partial(shop.Cart).keywords"""


def test_what_only_holds_or_gives_a_value_is_not_taken_for_it(app):
    flags = upgraded(app, SHOP % "size = 1", SHOP % "", PROGRAM % OTHER_OBJECTS)
    assert failing_lines(app, SITE) == broken_lines(app) == broken_lines(app, *flags) == []


@pytest.mark.parametrize(
    "use",
    [
        "[cart.size for cart in shop.carts()]",
        "for cart in sorted(shop.carts()): cart.size",
        "for place, cart in enumerate(shop.carts()): cart.size",
        "for name, cart in shop.by_name().items(): cart.size",
        "with shop.opened() as cart: cart.size",
        "given: shop.Cart = eval('None'); (given or shop.Cart()).size",
    ],
)
def test_a_value_is_followed_through_loops_managers_and_defaults(app, use):
    flags = upgraded(app, SHOP % "size = 1", SHOP % "", PROGRAM % use)
    assert failing_lines(app, NEXT) == broken_lines(app, *flags) == [2]
