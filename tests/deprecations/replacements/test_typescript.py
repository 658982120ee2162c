"""The changes that TypeScript's tags and declarations imply."""

from pathlib import Path

import pytest

from lastcall.deprecations.notice import Shown, Use
from lastcall.deprecations.reader import Reader
from lastcall.routes import parse_route
from support.summaries import Files


def rename(library, steps, action="read", arguments=()):
    reader = Reader(Files({"shop/index.d.ts": library}))
    [notice] = reader.notices(Path("main.ts"), Use(parse_route(f"shop#{steps}"), action, arguments))
    return notice.change and notice.change.rename


@pytest.mark.parametrize(
    ("advice", "other", "expected"),
    [
        ("Use {@link Cart.count} instead.", "count(a: string, b?: 1): number", "count"),
        ("Use `count`.", "count(text: string): number", "count"),
        ("Use `Other.count`.", "count(a: string): number", None),
        ("Use `count`.", "count(a: number): number", None),
        ("Use `count`.", "count(a: string, b: 1): number", None),
        ("Use `count`.", "count(a: string): Promise<number>", None),
        ("Use `count`.", "static count(a: string): number", None),
        ("Use `count`.", "/** @deprecated */\ncount(a: string): number", None),
        ("Use `count`.", "", None),
        ("Use `_count`.", "_count(a: string): number", None),
    ],
)
def test_a_rename_must_take_the_same_call(advice, other, expected):
    library = f"export class Cart {{\n/** @deprecated {advice} */\nsize(a: string): number;\n{other} }}"
    assert rename(library, ".Cart().size", "call", (Shown("string", "a"),)) == expected


@pytest.mark.parametrize(
    ("old", "expected"),
    [
        ("/** @deprecated Use New. */\nexport type Old<T> = New<T>;", "New"),
        ("/** @deprecated */\nexport type Old<T> = New<T>;", "New"),
        ("export {\n/** @deprecated */\nNew as Old };", "New"),
        ("/** @deprecated Use New. */\nexport type Old<T> = New<T[]>;", None),
        ("/** @deprecated Use `Other`. */\nexport type Old<T> = New<T>;", None),
    ],
)
def test_another_name_for_a_type_is_renamed(old, expected):
    assert rename(f"export interface New<T> {{}}\n{old}", ".Old") == expected


def test_a_value_of_the_same_type_is_no_alias():
    assert (
        rename("export declare function get(): 1;\n/** @deprecated */\nexport const put: typeof get;", ".put") is None
    )
