"""Imports in TypeScript and JavaScript lead where the compiler and Node send them."""

import pytest

from lastcall.project.environment import Environment
from lastcall.project.facts import Unread
from lastcall.project.files import Files

STORE = "src/lib/store.ts"
KIT = "node_modules/kit"


def paths(mapping, **more):
    return {"compilerOptions": {"paths": mapping, **more}}


@pytest.mark.parametrize(
    ("specifier", "files"),
    [
        ("./lib/store", {}),
        ("./lib/store.js", {"src/lib/store.js": ""}),
        ("./lib/store.ts?raw", {}),
        ("./Lib/Store.js", {}),
        ("./lib", {"src/lib/package.json": {"main": "./store.ts"}, "src/lib/index.ts": ""}),
        ("./store", {"tsconfig.json": {"compilerOptions": {"rootDirs": ["src", "src/lib"]}}}),
        ("lib/store", {"jsconfig.json": {"compilerOptions": {"baseUrl": "src"}}}),
        ("@/store", {"tsconfig.json": '\ufeff{ // note\r\n"compilerOptions": {"paths": {"@/*": ["src/lib/*",]}}}'}),
        ("db", {"tsconfig.json": paths({"db*": ["other.ts"], "db": [STORE]}), "other.ts": ""}),
        (
            "@/store",
            {"tsconfig.json": {"extends": "./a/base"}, "a/base.json": paths({"@/*": ["${configDir}/src/lib/*"]})},
        ),
        (
            "@/store",
            {
                "tsconfig.json": {"extends": ["./a.json", "./b.json", "./tsconfig.json"]},
                "a.json": paths({"@/*": ["wrong/*"]}),
                "b.json": paths({"@/*": ["src/lib/*"]}),
                "wrong/store.ts": "",
            },
        ),
        (
            "@/store",
            {
                "tsconfig.json": {"extends": "@acme/config/app"},
                "node_modules/@acme/config/package.json": {"exports": {"./app": "./configs/app.json"}},
                "node_modules/@acme/config/configs/app.json": paths({"@/*": ["${configDir}/src/lib/*"]}),
            },
        ),
        (
            "@/store",
            {
                "tsconfig.json": {"files": [], "references": [{"path": "./tools"}, {"path": "./tsconfig.app.json"}]},
                "tools/tsconfig.json": paths({"@/*": ["./*"]}),
                "tools/store.ts": "",
                "tsconfig.app.json": {"include": ["src/**/*.ts"], **paths({"@/*": ["./src/lib/*"]})},
            },
        ),
        ("#db/store", {"package.json": {"imports": {"#db/*": {"import": "./src/lib/*.js"}}}}),
        ("#db", {"package.json": {"imports": {"#db": "./dist/lib/store.js"}}, "dist/lib/store.js": ""}),
        ("app/store", {"package.json": {"name": "app", "exports": {"./store": "./src/lib/store.ts"}}}),
    ],
)
def test_the_ways_to_name_a_file(tree, specifier, files):
    assert tree.write([STORE]).write(files).module("src/main.ts", specifier) == STORE


def test_javascript_takes_a_path_as_it_is_written(tree):
    assert tree.write(["a.ts", "a.js"]).module("main.mjs", "./a.js") == "a.js"


@pytest.mark.parametrize(
    ("specifier", "kind"),
    [("./gone", Unread.OWN), ("~/gone", Unread.OWN), ("kit", Unread.PACKAGE), ("node:fs", Unread.PACKAGE)],
)
def test_what_is_no_file_of_the_project(tree, specifier, kind):
    assert tree.write([f"{KIT}/index.js"]).module("main.ts", specifier) is kind


@pytest.mark.parametrize(
    "declaration",
    [
        {"package.json": {"workspaces": ["packages/*"]}},
        {"package.json": {"workspaces": {"packages": ["./packages/db"]}}},
        {"pnpm-workspace.yaml": "packages:\n  - 'packages/**'\n"},
        None,
    ],
)
def test_a_workspace_member_leads_to_its_source(tree, declaration):
    tree.write(["packages/db/code/index.ts", "packages/db/out/index.js"])
    tree.write({"packages/db/package.json": {"name": "@acme/db", "exports": "./out/index.js"}})
    tree.write({"packages/db/tsconfig.json": {"compilerOptions": {"outDir": "out", "rootDir": "code"}}})
    if declaration:
        tree.write(declaration)
    else:
        tree.link("node_modules/@acme/db", "packages/db")
    assert tree.module("packages/app/main.ts", "@acme/db") == "packages/db/code/index.ts"


@pytest.mark.parametrize(
    ("importer", "specifier", "manifest", "stub", "source"),
    [
        ("a.ts", "kit", {}, "index.d.ts", "index.js"),
        ("a.ts", "kit", {"main": "lib/main", "types": "types/all.d.ts"}, "types/all.d.ts", "lib/main.js"),
        ("a.ts", "kit", {"main": "lib"}, None, "lib/index.js"),
        ("a.ts", "kit/deep/x", {}, "deep/x.d.ts", None),
        ("a.ts", "kit", {"exports": {"require": "./c.cjs", "import": "./m.mjs"}}, "m.d.mts", "m.mjs"),
        ("a.cts", "kit", {"exports": {"import": "./m.mjs", "require": "./c.cjs"}}, "c.d.cts", "c.cjs"),
        (
            "a.ts",
            "kit",
            {"exports": {".": {"browser": "./b.js", "types": "./t.d.ts", "default": "./d.js"}}},
            "t.d.ts",
            "d.js",
        ),
        ("a.ts", "kit/a/b", {"exports": {"./*": "./x/*.js", "./a/*": "./y/*.js"}}, None, "y/b.js"),
        ("a.ts", "kit", {"exports": {"types@<4": "./old.d.ts", "types": "./t.d.ts"}}, "t.d.ts", None),
        ("a.ts", "kit/x", {"typesVersions": {"<4": {"*": ["old/*"]}, "*": {"*": ["new/*"]}}}, "new/x.d.ts", None),
        (f"{KIT}/index.d.ts", "./part.js", {}, "part.d.ts", "part.js"),
        (f"{KIT}/index.d.ts", "#part", {"imports": {"#part": "./part.js"}}, "part.d.ts", "part.js"),
    ],
)
def test_a_library_has_declarations_and_code(tree, importer, specifier, manifest, stub, source):
    wanted = tuple(name and f"{KIT}/{name}" for name in (stub, source))
    decoys = [
        f"{KIT}/{name}"
        for name in ("m.mjs", "c.cjs", "m.d.mts", "c.d.cts", "b.js", "x/a/b.js", "old.d.ts", "old/x.d.ts")
    ]
    tree.write([*filter(None, wanted), *decoys]).write({f"{KIT}/package.json": {"name": "kit", **manifest}})
    assert tree.library(importer, specifier) == wanted


def test_declarations_may_be_in_a_types_package(tree):
    tree.write(
        ["node_modules/@a/b/index.js", "node_modules/@types/a__b/index.d.ts", "node_modules/@types/node/fs.d.ts"]
    )
    assert tree.library("a.ts", "@a/b") == ("node_modules/@types/a__b/index.d.ts", "node_modules/@a/b/index.js")
    assert tree.library("a.ts", "node:fs") == ("node_modules/@types/node/fs.d.ts", None)
    assert tree.library("a.ts", "absent") is None


def test_a_pnpm_package_finds_its_own_dependencies(tree):
    kit, core = "node_modules/.pnpm/kit@2/node_modules/kit", "node_modules/.pnpm/@k+core@3/node_modules/@k/core"
    tree.write({f"{kit}/index.d.ts": "", f"{core}/x/index.d.ts": "", f"{core}/x/package.json": {"name": "inner"}})
    tree.write({f"{core}/package.json": {"name": "@k/core", "version": "3.0.0"}})
    tree.link(KIT, kit).link("node_modules/.pnpm/kit@2/node_modules/@k/core", core)
    assert tree.module("a.ts", "kit") is Unread.PACKAGE
    assert tree.library("a.ts", "kit") == (f"{kit}/index.d.ts", None)
    assert tree.library("a.ts", "@k/core/x") is None
    assert tree.library(f"{kit}/index.d.ts", "@k/core/x") == (f"{core}/x/index.d.ts", None)
    assert tree.owner(f"{core}/x/index.d.ts") == ("@k/core", "3.0.0", core)


def test_an_install_and_an_upgrade_are_noticed(tree):
    assert tree.environment.missing(tree.root, "typescript") == "no node_modules folder was found"
    assert tree.library("a.ts", "kit") is None
    for version in ("1.0.0", "1.10.0"):
        tree.write({f"{KIT}/package.json": {"version": version}, f"{KIT}/index.js": ""}).refresh()
        assert tree.library("a.ts", "kit") == (None, f"{KIT}/index.js")
        assert tree.owner(f"{KIT}/index.js") == ("kit", version, KIT)


@pytest.mark.parametrize("chosen", ["elsewhere", "elsewhere/node_modules"])
def test_a_chosen_folder_goes_first(tree, chosen):
    tree.write([f"{KIT}/index.js", f"elsewhere/{KIT}/index.js"])
    tree.environment = Environment(Files(), tree.root / chosen)
    assert tree.library("a.ts", "kit") == (None, f"elsewhere/{KIT}/index.js")
