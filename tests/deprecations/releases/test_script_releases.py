"""What TypeScript and JavaScript lose in another release of an npm package."""

import json

import pytest

NEXT = "next"


def install(project, folder, version, files, **manifest):
    described = {"name": "kit", "version": version, "main": "index.js", **manifest}
    project.write(f"{folder}/node_modules/kit/package.json", json.dumps(described))
    for name, text in ({"index.d.ts": files} if isinstance(files, str) else files).items():
        project.write(f"{folder}/node_modules/kit/{name}", text)


def broken(project, name, program, *flags):
    """The numbers of the lines that are broken, and of those that end in `// !`."""
    project.write("package.json", '{"name": "app", "dependencies": {"kit": "^2.0.0"}}')
    found = project.check(name, program, *flags)
    marked = [number for number, line in enumerate(project.read(name).split("\n"), 1) if line.endswith("// !")]
    return sorted({each["line"] for each in found if each["status"] == "removed"}), marked


UPGRADES = {
    "exports and members": (
        "export function grab(): void; export class Client { flush(): void; close(): void; message: string }",
        "export class Client extends Error { close(): void }",
        """
        import { grab } from "kit"; // !
        import { Client } from "kit";
        new Client().flush(); // !
        new Client().close();
        new Client().message;
        """,
    ),
    "options and props": (
        """export function open(options: string | { cache?: number; deep?: { a?: 1; b?: 1 } }): void;
        export function Box(props: { tint?: string; size?: number }): null;""",
        """type With<T, K extends keyof T> = T & { [_ in K]: {} };
        export function open(options: string | With<{ deep?: { b?: 1 } }, "deep">): void;
        export function Box(props: { size?: number }): null;""",
        """
        import { open, Box } from "kit";
        open({ cache: 1 }); // !
        open({ deep: { a: 1 } }); // !
        open({ deep: { b: 1 }, mine: 1 });
        const a = <Box tint="red" />; // !
        const b = <Box size={1} />;
        """,
    ),
    "arguments": (
        "export function f(a: 1, b?: 1): void; export function g(a: 1, b?: 1): void;",
        "export function f(a: 1, b: 1): void; export function g(a: 1): void;",
        'import { f, g } from "kit";\nf(1); // !\nf(1, 1);\ng(1, 1); // !\ng(...list);',
    ),
    "an abstract member": (
        "export abstract class Till { close(): void }",
        "export abstract class Till { abstract audit(): void }",
        """
        import { Till } from "kit";
        class Mine extends Till {} // !
        class Ready extends Till { audit() {} }
        abstract class Base extends Till {}
        """,
    ),
    "a module that was one function": (
        "declare function kit(path: string): void; declare namespace kit { function sync(): void } export = kit;",
        "export function kit(path: string): void; export function sync(): void;",
        """
        import whole from "kit";
        const required = require("kit");
        whole("a"); // !
        required("a"); // !
        required.sync();
        """,
    ),
    "a module that may still be one function": (
        "declare function kit(path: string): void; export = kit;",
        "export default function kit(path: string): void;",
        'import whole from "kit";\nconst required = require("kit");\nwhole("a");\nrequired("a");',
    ),
    "a key, and what is awaited": (
        "export class Cart { size: 1 } export const all: Record<string, Cart>; export const query: { then(f: any): void };",
        "export class Cart {} export const all: Record<string, Cart>; export const query: { then(f: any): void };",
        """
        import { all, query } from "kit";
        for (const name in all) name.toUpperCase();
        for (const name in all) all[name].size; // !
        (await query).length;
        """,
    ),
    "what may still be there": (
        "export const a: 1; export interface Bag { size: 1 } export class Cart { on(): void }",
        """import { Emitter } from "elsewhere"; export * from "elsewhere";
        export interface Bag { [key: string]: 1 } export class Cart extends Emitter {}""",
        'import { a, Bag, Cart } from "kit";\nconst size = (bag: Bag) => bag.size;\nnew Cart().on();',
    ),
}


@pytest.mark.parametrize("name", UPGRADES)
def test_what_the_target_lacks_is_broken(project, name):
    old, new, program = UPGRADES[name]
    install(project, ".", "2.0.0", old)
    install(project, NEXT, "3.0.0", new)
    found, marked = broken(project, "main.tsx", program, "--target-environment", NEXT)
    assert found == marked
    assert broken(project, "main.tsx", program)[0] == []


@pytest.mark.parametrize(
    ("name", "code", "lines"),
    [
        ("main.mjs", "export const a = 1;", [1]),
        ("main.mjs", "const a = 1; export { a as default };", []),
        ("main.ts", "export const a = 1;", []),
    ],
)
def test_an_es_module_needs_the_default_export_that_it_imports(project, name, code, lines):
    install(project, ".", "2.0.0", "declare const kit: { a: 1 }; export = kit;")
    exports = {"types": "./index.d.ts", "import": "./index.mjs", "require": "./index.js"}
    files = {"index.d.ts": "export const a: 1;", "index.mjs": code, "index.js": "exports.a = 1;"}
    install(project, NEXT, "3.0.0", files, exports=exports)
    assert broken(project, name, 'import kit from "kit";', "--target-environment", NEXT)[0] == lines


def test_a_second_environment_names_only_the_untyped_packages_that_the_project_declares(project):
    for folder, version in ((".", "2.0.0"), (NEXT, "3.0.0")):
        install(project, folder, version, {"index.js": ""})
        project.write(f"{folder}/node_modules/inner/package.json", json.dumps({"name": "inner", "version": version}))
    broken(project, "main.js", 'import "kit";')
    report = json.loads(project.run("check", "--format", "json", "--target-environment", NEXT).out)
    assert [each["subject"] for each in report["unchecked"]] == ["kit"]


def test_an_option_that_reaches_the_code_through_omit_is_named_with_its_type(project):
    declared = 'export interface Options { wait?: 1%s } export function open(options: Omit<Options, "wait">): void;'
    install(project, ".", "2.0.0", declared % "; cache?: 1")
    install(project, NEXT, "3.0.0", declared % "")
    project.write("package.json", '{"name": "app", "dependencies": {"kit": "^2.0.0"}}')
    [found] = project.check("main.ts", 'import { open } from "kit";\nopen({ cache: 1 });', "--target-environment", NEXT)
    assert found["message"].endswith("`Options` has no `cache`.")


@pytest.mark.parametrize(
    ("new", "status", "start"),
    [
        ("export const b: 1;", "removed", "Would break"),
        ("/** @deprecated */ export const a: 1;", "deprecated", "Deprecated"),
    ],
)
def test_a_finding_is_the_targets_where_only_the_declarations_move(project, new, status, start):
    project.write("package.json", '{"name": "app", "dependencies": {"kit": "^2.0.0", "@types/kit": "^2.0.0"}}')
    for folder, version, declared in ((".", "2.0.0", "export const a: 1;"), (NEXT, "3.0.0", new)):
        install(project, folder, "2.0.0", {"index.js": ""})
        project.write(
            f"{folder}/node_modules/@types/kit/package.json", json.dumps({"name": "@types/kit", "version": version})
        )
        project.write(f"{folder}/node_modules/@types/kit/index.d.ts", declared)
    [found] = project.check("main.ts", 'import { a } from "kit";', "--target-environment", NEXT)
    assert found["status"] == status
    assert found["message"].startswith(f"{start} in kit 3.0.0 (your target)")


def test_a_release_without_declarations_says_nothing_of_types(project):
    install(project, ".", "2.0.0", "export interface Options { a: 1 }")
    install(project, NEXT, "3.0.0", {"index.js": "export const b = 1;"})
    assert broken(project, "main.ts", 'import type { Options } from "kit";', "--target-environment", NEXT) == ([], [])


def test_the_default_import_of_a_value_that_is_merged_with_a_namespace_has_its_types(project):
    declared = "declare const log: log.Root; export = log; declare namespace log { interface Root { default: Root } }"
    install(project, ".", "2.0.0", declared)
    program = 'import log from "kit";\nlet a: log.Root;\nlet b: log.Gone; // !\n'
    found, marked = broken(project, "main.ts", program)
    assert found == marked


def test_a_package_that_is_named_like_a_module_of_node_is_not_asked(project):
    project.write("node_modules/util/package.json", '{"name": "util", "version": "0.12.0"}')
    project.write("node_modules/util/index.d.ts", "export const format: 1;")
    assert broken(project, "main.ts", 'import { parseArgs } from "util";\nimport "util/types";') == ([], [])


def test_a_package_becomes_an_es_module_with_an_exports_map(project):
    files = {"index.js": "", "index.d.ts": "export const a: 1;", "lib/b.js": "", "lib/b.d.ts": "export const b: 1;"}
    install(project, ".", "2.0.0", files | {"index.d.ts": "export const a: 1; export default a;"})
    install(project, NEXT, "3.0.0", files, type="module", exports={".": "./index.js"})
    programs = {
        "a.cjs": 'const { a } = require("kit"); // !\n',
        "b.mjs": 'import { a } from "kit";\nimport { b } from "kit/lib/b.js"; // !\n',
        "c.mjs": 'import kit from "kit"; // !\nimport * as all from "kit";\n',
    }
    for name, program in programs.items():
        found, marked = broken(project, name, program, "--target-environment", NEXT)
        assert found == marked, name
    assert len(project.findings("c.mjs", "--target-environment", NEXT)) == 1


def test_the_types_of_an_es_module_may_be_imported_as_its_default(project):
    files = {"index.js": "", "index.d.ts": "export interface Reply {}"}
    install(project, ".", "2.0.0", files, type="module", exports={".": "./index.js"})
    program = 'import type types from "kit";\nimport kit from "kit"; // !\nlet reply: types.Reply;\n'
    found, marked = broken(project, "main.ts", program)
    assert found == marked


def test_one_release_shows_what_is_gone_unless_other_code_may_add_it(project):
    declarations = "export interface Reply { code: 1 } export interface Long extends Reply { more: 1 }"
    install(project, ".", "2.0.0", {"index.d.ts": declarations, "index.js": "exports.hidden = 1;"})
    project.write("types.d.ts", 'export {};\ndeclare module "kit" { interface Reply { user: 1 } }\n')
    program = """
        import { gone } from "kit"; // !
        import { Reply } from "kit";
        const a = (reply: Reply) => reply.status; // !
        const b = (reply: Reply) => [reply.code, reply.user, reply.more];
        const c = (reply: Reply) => isOdd(reply) && reply.odd;
    """
    found, marked = broken(project, "main.ts", program)
    assert found == marked
    found, marked = broken(project, "main.js", 'import { hidden } from "kit";\nimport { gone } from "kit"; // !\n')
    assert found == marked


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('import read from "kit";\nread();', 'import { read } from "kit";\nread();'),
        ('import parse from "kit";\nparse();', 'import { read as parse } from "kit";\nparse();'),
        (
            'import parse, { size } from "kit";\nparse(size);',
            'import { size, read as parse } from "kit";\nparse(size);',
        ),
        ('import parse from "kit/read";\nparse();', 'import { read as parse } from "kit";\nparse();'),
    ],
)
def test_a_default_export_that_goes_is_imported_by_its_name(project, before, after):
    read = "export function read(): void;"
    index = 'export { default as read, default } from "./read";\nexport const size: 1;'
    install(project, ".", "2.0.0", {"index.d.ts": index, "read.d.ts": "export default function read(): void;"})
    install(project, NEXT, "3.0.0", {"index.d.ts": f"{read} export const size: 1;"}, exports={".": "./index.js"})
    project.write("package.json", '{"name": "app", "dependencies": {"kit": "^2.0.0"}}')
    assert project.fixed("main.ts", before, "--review", "--target-environment", NEXT) == after
