"""A library that is huge, cyclic or broken costs only its own findings."""

import pytest

from lastcall.workspace.summaries import MAX_BYTES
from support.npm import install

OLD = "/** @deprecated */\nexport declare const old: 1;\n"
MEMBER = "{\n/** @deprecated */\nold: 1 }"
MAIN = 'import { a } from "shop/bad";\nimport { old } from "shop";\na.old; a().old; a({ old: 1 }).b.old;'


def chain(count, link, end):
    return {f"m{index}.d.ts": link.format(index + 1) for index in range(count)} | {f"m{count}.d.ts": end}


BAD = {
    "too large": f"export declare const a: {MEMBER};//" + " " * MAX_BYTES,
    "binary": bytes(range(256)) * 40,
    "half typed": "export declare class a<T extends { (: => \n/** @deprecated",
    "deeply nested": "export declare const a: " + "Array<{ b: " * 2000 + MEMBER + "}>" * 2000,
    "nested namespaces": "export namespace a { " * 2000 + "}" * 2000,
    "a cycle of aliases": "export declare const a: A; type A = B | typeof a; type B = A & { b: A }",
    "a cycle of bases": "export class a extends B {}\nclass B extends a {}",
    "a type that grows": "export declare const a: A<1>; type A<T> = A<[T]> | A<T[]> | A<{ b: T }> | (() => A<A<T>>)",
    "a type that doubles": "export declare const a: T0;"
    + "".join(f"type T{n} = Omit<T{n + 1}, 'x'> | Omit<T{n + 1}, 'y'>;" for n in range(19))
    + "type T19 = { old: 1 }",
    "many bases": "export declare const a: I0;"
    + "".join(f"interface I{n} extends I{n + 1}, I{n + 2} {{}}" for n in range(2000)),
    "a long chain of stars": {"bad.d.ts": "export * from './m0'"}
    | chain(100, "export * from './m{}'", f"export declare const a: {MEMBER}"),
    "a long chain of imports": {"bad.d.ts": "export { a } from './m0'"}
    | chain(100, "import {{ a as b }} from './m{}'; export const a: typeof b", f"export const a: {MEMBER}"),
    "a module that is itself": {"bad.js": "module.exports = require('./bad');"},
    "a broken manifest": {"bad/package.json": '{"types": [', "bad/index.d.ts/x": ""},
}


def deprecated(project):
    """The findings from tags. The program also uses members that these libraries lack."""
    return [found for found in project.check("main.ts", MAIN) if found["status"] != "removed"]


@pytest.mark.parametrize("name", BAD)
def test_the_rest_is_still_reported(project, name):
    bad = BAD[name] if isinstance(BAD[name], dict) else {"bad.d.ts": BAD[name]}
    install(project, {"index.d.ts": OLD} | bad)
    assert [(found["rule"], found["line"]) for found in deprecated(project)] == [("shop/old", 2)]


def test_a_syntax_error_spares_the_other_declarations(project):
    install(project, f"export declare function f(a: <): void;\n{OLD}")
    assert [found["rule"] for found in deprecated(project)] == ["shop/old"]


def test_a_folder_that_links_to_itself(project):
    install(project, {"index.d.ts": f"export * from './again/index';\n{OLD}"})
    (project.root / "node_modules/shop/again").symlink_to(".", target_is_directory=True)
    assert [found["rule"] for found in deprecated(project)] == ["shop/old"]
