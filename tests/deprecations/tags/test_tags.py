from datetime import date
from pathlib import Path

import pytest

from lastcall.deprecations.notice import Shown, Use
from lastcall.deprecations.reader import Reader
from lastcall.routes import parse_route
from support.summaries import Files

MAIN = Path("main.ts")
OLD = "/** @deprecated */"
CART = f"export declare class Cart {{\n{OLD}\nsize(): number; count(): number }}\n"
OPTIONS = f"interface Options {{\n{OLD}\nfast?: boolean; id?: string }}\n"
NUMBER, TEXT, FUNCTION = Shown("number", 1), Shown("string", "a"), Shown("function")


def notices(library, steps, action="read", arguments=()):
    """Also checks that the name is among those that the engine is told to trace."""
    files = library if isinstance(library, dict) else {"shop/index.d.ts": library}
    reader = Reader(Files(files))
    found = reader.notices(MAIN, Use(parse_route(f"shop#{steps}"), action, tuple(arguments)))
    words = "".join(each if each.isalnum() else " " for each in steps).split()
    if found:
        assert words[-1] in Reader(Files(files)).noticed_names(MAIN, ["shop"], set(words))
    return found


@pytest.mark.parametrize(
    ("declarations", "steps"),
    [
        ("", ".Cart().size"),
        ("", ".Cart{}.size"),
        ("export function open(): Promise<Cart | undefined>;", ".open().size"),
        ("export function open(): Promise<Cart>;", ".open().then(0)(0).size"),
        ("export const all: readonly Cart[];", ".all.[].size"),
        ("export const all: Cart[];", ".all.filter().map(0)(0).size"),
        ("export const all: Map<string, Cart>;", ".all.get().size"),
        ("export const all: Record<string, Cart>;", ".all.mine.size"),
        ("export const all: { [Symbol.iterator](): IterableIterator<Cart> };", ".all.[].size"),
        ("export class Big extends Cart { grow(): this }", ".Big().grow().size"),
        ("export class Box<out T> { get it(): T }\nexport class Mine extends Box<Cart> {}", ".Mine().it.size"),
        ("declare const Base: new () => Cart;\nexport class Mixed extends Base {}", ".Mixed().size"),
        ("export function on(use: (cart: Cart) => void): void;", ".on(0)(0).size"),
        ("export function on(...uses: ((cart: Cart) => void)[]): void;", ".on(2)(0).size"),
        ("interface Shop { cart: Cart }\nexport type Mine = Shop['cart'];", ".Mine{}.size"),
        ("declare function open(): Cart;\nexport type Mine = ReturnType<typeof open>;", ".Mine{}.size"),
        ("export type Mine = Pick<Cart, 'size'>;", ".Mine{}.size"),
        ("export type Mine = import('./index').Cart<string>;", ".Mine{}.size"),
        ("export function same<T extends Cart>(): T;", ".same().size"),
        ("export namespace a.b { const cart: Cart }", ".a.b.cart.size"),
        ("export namespace a { type B = Cart }\nexport namespace a { const b: B }", ".a.b.size"),
    ],
)
def test_a_member_is_reached(declarations, steps):
    [notice] = notices(CART + declarations, steps)
    assert (notice.package, notice.name, notice.line) == ("shop", "Cart.size", 3)
    assert not notices(CART + declarations, steps.replace("size", "count"))


@pytest.mark.parametrize(
    "declarations",
    [
        "export function open(options?: Options): void;",
        "export const open: (options: Partial<Options> & { more: 1 }) => void;",
        "export class open { constructor(options: Omit<Options, 'id'>) }",
        "interface Component<P> { (props: P): unknown }\nexport const open: Component<Options>;",
        "declare class Component<P> { constructor(props: P) }\nexport class open extends Component<Options> {}",
        "type Loose<T> = { [K in keyof T]?: T[K] };\nexport function open(options: Loose<Options>): void;",
        "type Less<T> = T extends any ? Omit<T, 'id'> : never;\nexport function open(o: Less<Less<Options>>): void;",
        "declare function first(o: Options): void;\nexport function open(o: Parameters<typeof first>[0]): void;",
    ],
)
def test_an_option_or_a_prop_is_reached(declarations):
    assert [notice.name for notice in notices(OPTIONS + declarations, ".open(0).fast", "assign")] == ["Options.fast"]


@pytest.mark.parametrize(
    ("declarations", "steps"),
    [
        ("export class Big extends Cart { size(): number }", ".Big().size"),
        ("export const one: Cart | { size(): number };", ".one.size"),
        ("interface B { size(): 1 }\nexport interface Mine extends Omit<Cart, 'size'>, B {}", ".Mine{}.size"),
        ("export function first<Cart>(): Cart;", ".first().size"),
        ("export function open(): Cart;\nexport function open(a: 1): { size: 1 };", ".open().size"),
        ("export type A = B | A;\nexport type B = A & B;", ".A{}.size"),
        ("export class A extends B {}\nexport class B extends A {}", ".A().size"),
        ("export type A<T> = T extends 1 ? A<[T]> | A<T[]> | A<{ a: T }> : A<A<T>>;", ".A{}.size"),
        ("export * from './index';\nexport { a } from './index';", ".a.size"),
    ],
)
def test_silence(declarations, steps):
    assert not notices(CART + declarations, steps)


@pytest.mark.parametrize(
    ("files", "steps"),
    [
        ({"index.d.ts": "export * from './a';", "a.d.ts": f"{OLD}\nexport const old: 1;"}, ".old"),
        ({"index.d.ts": "export type * from './a';", "a.d.ts": f"{OLD}\nexport type old = 1;"}, ".old"),
        ({"index.d.ts": "export * as a from './a';", "a.d.ts": f"{OLD}\nexport const old: 1;"}, ".a.old"),
        ({"index.d.ts": f"declare const a: 1;\nexport {{ a,\n{OLD}\na as old }};"}, ".old"),
        ({"index.d.ts": f"{OLD}\ndeclare function old(): 1;\nexport default old;"}, ".default"),
        ({"index.d.ts": f"export = a;\ndeclare namespace a {{\n{OLD}\nconst old: 1 }}"}, ".old"),
        ({"index.d.ts": f"declare const a: {{\n{OLD}\nold: 1 }};\nexport = a;"}, ".default.old"),
        ({"index.d.ts": f"declare module 'shop' {{\n{OLD}\nfunction old(): 1 }}"}, ".old"),
        ({"index.d.ts": f"export enum Kind {{ a,\n{OLD}\nold = 2 }}"}, ".Kind.old"),
        ({"index.d.ts": "\ufeff/**\r\n * @deprecated 旧 🙂\r\n */\r\nexport const old: 1;\r\n"}, ".old"),
        ({"index.js": f"{OLD}\nexports.old = function () {{}};"}, ".old"),
        ({"index.js": f"module.exports = {{\n{OLD}\nold() {{}} }};"}, ".old"),
        ({"index.js": "module.exports = require('./a');", "a.js": f"{OLD}\nexports.old = 1;"}, ".old"),
        ({"index.js": f"class A {{\n{OLD}\nold() {{}} }}\nexport const open = () => new A();"}, ".open().old"),
        ({"index.js": f"export class A {{ constructor() {{\n{OLD}\nthis.old = 1; }} }}"}, ".A().old"),
        ({"index.js": f"class A {{\n{OLD}\nold }}\n/** @returns {{A[]}} */\nexport function f() {{}}"}, ".f().[].old"),
    ],
)
def test_ways_to_export(files, steps):
    assert notices({f"shop/{name}": text for name, text in files.items()}, steps)


def test_a_minified_export_is_called_by_its_declared_name():
    [notice] = notices({"shop/index.js": f"{OLD}\nfunction total() {{}}\nexport {{ total as t }};"}, ".t")
    assert notice.name == "total"


def test_a_local_variable_is_not_the_modules():
    library = f"const a = {{\n{OLD}\nold: 1 }};\nexport function f() {{ const a = g(); return a; }}"
    assert not notices({"shop/index.js": library}, ".f().old")


@pytest.mark.parametrize(
    ("old", "new", "arguments", "is_found"),
    [
        ("id: number, exact: boolean", "id: string", [Shown(), Shown()], True),
        ("id: number", "id: string", [NUMBER], True),
        ("id: number", "id: string", [TEXT], False),
        ("id: number", "id: string", [Shown()], False),
        ("id: 'a'", "id: string", [TEXT], True),
        ("id: 'b'", "id: string", [TEXT], False),
        ("done: () => void", "options: { id: string }", [FUNCTION], True),
        ("done: () => void", "options: Unknown", [FUNCTION], False),
        ("o: { id: number }", "o: { id: string }", [Shown("object", entries=(("id", NUMBER),))], True),
        ("ids: string[]", "options: { id?: string }", [Shown("list")], True),
        ("ids: string[]", "ids: { length: number, id?: 1 }", [Shown("list")], False),
        ("", "id?: string", [], True),
    ],
)
def test_one_overload(old, new, arguments, is_found):
    library = f"{OLD}\nexport function find({old}): void;\nexport function find({new}): void;"
    assert bool(notices(library, ".find", "call", arguments)) == is_found
    assert not notices(library, ".find", "import")


def test_a_constructor_and_a_call_signature():
    library = f"export class A {{\n{OLD}\nconstructor(a: 1); constructor() }}\nexport const f: {{\n{OLD}\n(): 1 }};"
    assert notices(library, ".A", "call", [NUMBER])
    assert not notices(library, ".A", "call")
    assert notices(library, ".f", "call")


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_the_text_gives_the_deadline(line_end):
    [notice] = notices(
        "/** @deprecated - Will be removed in v3.\n * Works until 2027-01-31. */\nexport const a: 1;".replace(
            "\n", line_end
        ),
        ".a",
    )
    assert notice.text == "Will be removed in v3. Works until 2027-01-31."
    assert (notice.removed_in, notice.removed_after) == ("3", date(2027, 1, 31))
