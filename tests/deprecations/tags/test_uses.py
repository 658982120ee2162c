"""From a project's code to the tags of an installed package, through the command line."""

import pytest

from support.editor import codes
from support.npm import install

SHOP = """
export declare class Cart {
  /** @deprecated Use {@link Cart.count} instead. Will be removed in v3. */
  size(): number;
  count(): number;
}
export interface Options {
  /** @deprecated Use `quick`. */
  fast?: boolean;
  quick?: boolean;
  onOpen?: (cart: Cart) => void;
  parts?: Options[];
}
export type Component<P> = (props: P) => unknown;
export declare const Panel: Component<Options>;
/** @deprecated Use Panel. */
export declare const Pane: typeof Panel;
export declare function open(options?: Options): Promise<Cart>;
export declare function fail(make: () => Error): void;
/** @deprecated Pass a function. */
export declare function fail(error: any): void;
type Constructor<P> = ((props: P) => unknown) | (new (props: P) => unknown);
export type PropsOf<C> = C extends Constructor<infer P> ? P : never;
export declare function styled<C>(component: C): (style: string) => Component<PropsOf<C>>;
export declare function forward<P>(render: Component<P>): Component<P>;
export declare function useState<S>(): [S, (state: S) => void];
export as namespace Shop;
export declare function caught(handle: (error: any) => void): void;
"""
IMPORT = 'import { Cart, Panel, caught, fail, open, type Component, type Options } from "shop";\n'
IMPORT += 'import * as shop from "shop";\n'


@pytest.fixture
def shop(project):
    return install(project, SHOP)


def marked(project, name, text):
    """The text, with the name of each finding between « and »."""
    lines = text.split("\n")
    for found in reversed(project.check(name, text.encode())):
        line, start, end = lines[found["line"] - 1], found["column"] - 1, found["end_column"] - 1
        lines[found["line"] - 1] = f"{line[:start]}«{line[start:end]}»{line[end:]}"
    return "\n".join(lines)


def assert_marks(project, name, text):
    assert marked(project, name, text.replace("«", "").replace("»", "")) == text


@pytest.mark.parametrize(
    "code",
    [
        "(await open()).«size»(); open({ «fast»: true, parts: [{ «fast»: true }] });",
        "<Panel «fast» onOpen={(cart) => cart.«size»()} {...{ «fast»: true }} />; <div fast />;",
        "const Mine: Component<Options> = ({ «fast» }) => [fast, fast];",
        "const Mine = (props: Partial<Options>) => props.«fast»; <Mine «fast» />;",
        "interface Mine extends Unknown, Options {}\nfunction f(mine: Mine) { mine.«fast»; }",
        "function f<T extends Cart>(all: Map<string, T>) { all.get('a')!.«size»(); }",
        "type Mine = Omit<Options, 'parts'> & { id: 1 };\nconst mine: Mine = { «fast»: true, id: 1 };",
        "function f(mine: Omit<Options, 'fast'> & { fast: 1 }, b: Pick<Options, «'fast'»>) { mine.fast; }",
        "const once = { «fast»: true }; open(once); const shared = { fast: true }; open(shared); use(shared.fast);",
        "function f() { type Options = { fast: 1 }; const all: Options[] = [{ fast: 1 }]; }",
        "function f(props: shop.PropsOf<typeof Panel>) { props.«fast»; }",
        "const Mine: Shop.Component<Options> = (props) => props.«fast»;",
        "const Red = shop.styled(Panel)('red'); <Red «fast» />; const Plain = shop.styled(other)(''); <Plain fast />;",
        "const Mine = shop.forward((props: Options) => 1); <Mine «fast» />;",
        "shop.forward<Options>((props) => props.«fast»); shop.forward<{ fast: 1 }>((props) => props.fast);",
        "function f() { const [cart] = shop.useState<Cart | null>(); cart?.«size»(); }",
        "function f() { const all = new Map<string, Cart>(); all.forEach((cart) => cart.«size»()); }",
        "function f(cart, other = new Cart()) { cart.size(); other.«size»(); }\nf(new Cart());",
        "const cart = new Cart(); (cart as any).size(); const loose: any = cart; loose.size();",
        "«fail»(new Error()); fail(() => new Error()); caught((error) => «fail»(error));",
        "function f(error: Error, make: () => Error, other) { «fail»(error); fail(make); fail(other); }",
        "/** @deprecated */\nexport function f() { new Cart().size(); }",
    ],
)
def test_uses(shop, code):
    assert_marks(shop, "main.tsx", IMPORT + code)


def test_commonjs_and_jsdoc(shop):
    code = (
        'const shop = require("shop");\n/** @param {import("shop").Cart} c */\nfunction f(c) { c.«size»(shop.«Pane»); }'
    )
    assert_marks(shop, "main.cjs", code)


def test_the_projects_own_tags_spare_its_exports(project):
    project.write("package.json", '{"name": "app"}')
    old = "/** @deprecated */\nconst LIMIT = 1;\n/** @deprecated */\nexport type Id = 1;\nconst id: «Id» = «LIMIT»;\n"
    assert_marks(project, "old.ts", old + "export { LIMIT };")
    assert_marks(project, "index.ts", 'export { LIMIT } from "./old";')
    assert_marks(project, "main.ts", 'import { «LIMIT» } from "./index";')


def test_a_tag_on_a_typedef_is_not_about_the_next_statement(project):
    assert_marks(project, "main.js", "/**\n * @deprecated\n * @typedef {Object} Maps\n */\nlet id = 1;\nuse(id);")


def test_the_project_goes_on_filling_its_own_old_member(project):
    project.write("cart.ts", "export class Cart {\n/** @deprecated Use `count`. */\nsize: 1; count: 1 }")
    code = 'import { Cart } from "./cart";\nconst cart = new Cart();\ncart.size = 1;\nuse(cart.%s);'
    assert project.fixed("main.ts", code % "size", "--review") == code % "count"


def test_an_own_tag_is_filed_under_the_nearest_package(project):
    project.write("package.json", '{"name": "all"}')
    project.write("apps/web/package.json", '{"name": "web"}')
    [found] = project.check("apps/web/main.ts", "/** @deprecated */\nfunction old() {}\nold();")
    assert found["rule"] == "web/old"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("function f(all: Cart[]) { all[0].size(); }", "function f(all: Cart[]) { all[0].count(); }"),
        ("<Panel fast={1} />; open({ fast: true });", "<Panel quick={1} />; open({ quick: true });"),
        ("const fast = true; open({ fast });", "const fast = true; open({ quick: fast });"),
        ("const f = ({ fast }: Partial<Options>) => fast;", "const f = ({ quick }: Partial<Options>) => quick;"),
        ("const own = { Pane: shop.Pane }; own.Pane();", "const own = { Pane: shop.Panel }; own.Pane();"),
        ("<Panel fast quick />;", "<Panel fast quick />;"),
    ],
)
def test_renames(shop, before, after):
    assert shop.fixed("main.tsx", IMPORT + before, "--review") == IMPORT + after


def test_both_tags_of_an_element_are_renamed(shop):
    code = 'import { Pane } from "shop";\nimport * as s from "shop";\n<Pane><s.Pane>a</s.Pane></Pane>;'
    assert shop.fixed("main.tsx", code, "--review") == code.replace("Pane", "Panel")


async def test_an_unsaved_edit_to_a_type_reaches_the_files_that_use_it(shop, editor):
    shop.write("types.ts", IMPORT + "export type Mine = Options;")
    shop.write("main.ts", 'import type { Mine } from "./types";\nconst mine: Mine = { fast: true };')
    editor.open("types.ts")
    editor.open("main.ts")
    assert codes(await editor.diagnostics("main.ts", bool)) == ["shop/Options.fast"]
    editor.replace("types.ts", "= Options", "= { fast: true }")
    await editor.diagnostics("main.ts", lambda found: not found)
    editor.replace("types.ts", "= { fast: true }", "= Partial<Options>")
    assert codes(await editor.diagnostics("main.ts", bool)) == ["shop/Options.fast"]
