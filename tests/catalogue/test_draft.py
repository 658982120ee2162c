"""`lastcall pack draft` on a made-up package, and what the pack that it writes then reports."""

import json
from datetime import date

import pytest

from lastcall.deprecations.sentences import last_day_in

GET = "export declare function get(id: string): string;"


def publish(project, version, subpaths, files=(), **package):
    """`subpaths` maps a name to its code and its declarations, which may be None."""
    exports = {}
    for name, (script, declarations) in subpaths.items():
        project.write(f"releases/{version}/dist/{name}.js", script)
        exports[f"./{name}"] = {"default": f"./dist/{name}.js"}
        if declarations is not None:
            project.write(f"releases/{version}/dist/{name}.d.ts", declarations)
            exports[f"./{name}"] = {"types": f"./dist/{name}.d.ts", **exports[f"./{name}"]}
    for name, text in dict(files).items():
        project.write(f"releases/{version}/{name}", text)
    manifest = {"name": "acme", "version": version, "exports": exports, **package}
    project.write(f"releases/{version}/package.json", json.dumps(manifest))


def draft(project):
    return project.run("pack", "draft", *sorted((project.root / "releases").iterdir()), "--out", ".lastcall/acme")


def check(project, text, floor="9.0.0"):
    outcome = draft(project)
    assert outcome.status == 0, outcome.err
    project.write("package.json", json.dumps({"peerDependencies": {"acme": f">={floor}"}}))
    return [(found["removed_in"], found["fix"], found["message"]) for found in project.check("index.ts", text)]


def with_get(declaration=GET):
    return ("export function get(id) {}", declaration)


@pytest.mark.parametrize(
    ("declaration", "floor", "grade"),
    [
        (GET, "2.0.0", "safe"),
        (f"/** Reworded. */\n{GET.replace(': ', ':')}", "2.0.0", "safe"),
        (GET.replace("id: string", "id: number"), "2.0.0", "review"),
        (GET, "1.0.0", "review"),
    ],
)
def test_a_move_is_safe_if_the_declaration_is_the_same_and_the_floor_has_it(project, declaration, floor, grade):
    publish(project, "1.0.0", {"old": with_get()})
    publish(project, "2.0.0", {"new": with_get(declaration)})
    found = check(project, 'import { get } from "acme/old";', floor)
    assert found == [("2.0.0", grade, "Removed in acme 2.0.0: Import get from acme/new.")]
    assert project.fixed("index.ts", 'import { get } from "acme/old";', "--review") == 'import { get } from "acme/new";'
    assert ">=2.0.0" in project.read("package.json")


def test_releases_are_ordered_by_version_and_a_name_that_came_back_is_alive(project):
    nothing = ("export {};", "export {};")
    for version, subpaths in {
        "1.9.0": {"a": with_get(), "b": with_get()},
        "1.10.0": {"a": nothing, "b": with_get()},
        "1.10.0-1": {"a": with_get(), "b": nothing},
    }.items():
        publish(project, version, subpaths)
    assert check(project, 'import { get } from "acme/a";') == []
    assert [found[0] for found in check(project, 'import { get } from "acme/b";')] == ["1.10.0-1"]


def test_a_name_is_followed_through_hashed_chunks_to_its_new_spelling(project):
    for version, chunk, entries in [
        ("1.0.0", "x-A1", {"old": "fetch", "new": "get"}),
        ("2.0.0", "x-B2", {"new": "get"}),
    ]:
        files = {
            f"dist/{chunk}.js": "function get$1(id) {}\nexport { get$1 as q };",
            f"dist/{chunk}.d.ts": "declare function get$1(id: string): string;\nexport { get$1 as r };",
        }
        entry = 'import {{ {} as {name} }} from "./{chunk}.js";\nexport {{ {name} }};'
        subpaths = {
            key: [entry.format(short, name=name, chunk=chunk) for short in "qr"] for key, name in entries.items()
        }
        publish(project, version, subpaths, files)
    assert check(project, 'import { fetch } from "acme/old";')[0][:2] == ("2.0.0", "safe")
    fixed = project.fixed("index.ts", 'import { fetch } from "acme/old";\nfetch("a");', "--review")
    assert fixed == 'import { get } from "acme/new";\nget("a");'


def test_types_behind_export_star_are_seen_even_in_a_cycle(project):
    entry = ("export {};", 'export * from "./inner.js";')
    publish(project, "1.0.0", {"a": entry}, {"dist/inner.d.ts": 'export type T = 1;\nexport * from "./a.js";'})
    publish(project, "2.0.0", {"a": entry}, {"dist/inner.d.ts": "export type U = 2;"})
    [(release, fix, message)] = check(project, 'import type { T, U } from "acme/a";')
    assert (release, fix) == ("2.0.0", None)
    assert "T has no new home" in message


def test_a_declaration_file_without_an_export_list_exports_all_that_it_declares(project):
    publish(project, "1.0.0", {"a": with_get(f"export type Id = string;\n{GET}")})
    publish(project, "2.0.0", {"a": with_get(f"type Id = string;\n{GET}")})
    assert check(project, 'import type { Id } from "acme/a";') == []
    publish(project, "3.0.0", {"a": with_get(f"type Id = string;\n{GET}\nexport {{}};")})
    assert [found[0] for found in check(project, 'import type { Id } from "acme/a";')] == ["3.0.0"]


@pytest.mark.parametrize(
    "later",
    [('export * from "other";', 'export * from "other";'), ("module.exports = build();", None)],
)
def test_a_name_that_is_out_of_sight_is_not_called_removed(project, later):
    publish(project, "1.0.0", {"a": with_get()})
    publish(project, "2.0.0", {"a": later})
    assert check(project, 'import { get } from "acme/a";') == []


def test_a_class_that_became_a_type_is_gone_only_as_a_value(project):
    publish(project, "1.0.0", {"a": ("export class Store {}", "export declare class Store {}")})
    publish(project, "2.0.0", {"a": ("export {};", "declare class Store {}\nexport type { Store };")})
    assert check(project, 'import type { Store } from "acme/a";') == []
    assert [found[0] for found in check(project, 'import { Store } from "acme/a";')] == ["2.0.0"]


def test_a_home_that_is_not_deprecated_is_preferred(project):
    again = 'export { get } from "./z.js";'
    live = {"a": (again, f"/** @deprecated */\n{again}"), "z": with_get()}
    publish(project, "1.0.0", {"old": (again, again), **live})
    publish(project, "2.0.0", live)
    assert check(project, 'import { get } from "acme/old";')[0][2].endswith("Import get from acme/z.")


def test_a_tag_gives_its_text_and_its_date_unless_it_covers_one_overload(project):
    declarations = """
        /**
         * @deprecated Use {@link find}, which costs $new.
         * Supported through 2026-12-31.
         * @param id Whose.
         */
        export declare function get(id: string): string;
        /** @deprecated Pass an object. */
        export declare function find(id: string): string;
        export declare function find(query: object): string;
        """
    publish(project, "1.0.0", {"a": ("export function get() {}\nexport function find() {}", declarations)})
    [(_, _, message)] = check(project, 'import { get, find } from "acme/a";')
    assert (
        message
        == "Supported until 2026-12-31 (6 days left): get: Use find, which costs $new. Supported through 2026-12-31."
    )


@pytest.mark.parametrize(
    ("tag", "day"),
    [
        ("Retained through 2026-10-12.", date(2026, 10, 12)),
        ("Removal: after 2026-09-08 (see the guide).", date(2026, 9, 8)),
        ("Since 2026-01-01. Remove after 2026-11-29.", date(2026, 11, 29)),
        ("Final compatibility day: 2026-12-31.", date(2026, 12, 31)),
        ("Will be removed on 2027-01-01.", date(2026, 12, 31)),
        ("Deprecated on 2026-04-26. Used by v2026.7.1-beta.5.", None),
        ("Supported through 2026-13-45.", None),
    ],
)
def test_only_a_last_day_is_a_deadline(tag, day):
    assert last_day_in(tag) == day


def test_patterns_and_packages_without_an_exports_map(project):
    files = {"lib/index.js": "export const a = 1;", "lib/tools/x.js": "export const x = 1;"}
    publish(project, "1.0.0", {}, files, exports=None, main="lib")
    publish(project, "2.0.0", {}, files, exports={"./tools/*": "./lib/tools/*.js"})
    publish(project, "3.0.0", {}, files, exports={"./tools/*": "./lib/tools/*.js", "./tools/x": None})
    found = check(project, 'import { a } from "acme";\nimport { x } from "acme/tools/x";')
    assert [release for release, _, _ in found] == ["2.0.0", "3.0.0"]


def test_nothing_outside_a_release_is_read(project):
    project.write("private.js", "export const hidden = 1;")
    exports = {"./a": "../../private.js", "./b/*": "../../*.js", "./c": "./c.js"}
    publish(project, "1.0.0", {}, {"c.js": 'export * from "../../private.js";'}, exports=exports)
    assert draft(project).status == 0
    written = project.read(".lastcall/acme/catalogue.json")
    assert "hidden" not in written
    assert "private.js" not in written
    assert "b/private" not in written


def test_drafting_again_keeps_the_pack_file_and_names_the_newest_release(project):
    publish(project, "1.0.0", {"a": with_get()})
    draft(project)
    edited = project.read(".lastcall/acme/pack.toml").replace('title = "acme"', 'title = "Acme"')
    project.write(".lastcall/acme/pack.toml", edited)
    publish(project, "2.0.0", {"b": with_get()})
    assert "2 releases up to 2.0.0, 2 subpaths, 1 removed export, 0 deprecated" in draft(project).out
    assert "Acme (checked against 2.0.0)" in project.run("rules").out


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [
        (None, "not an unpacked release"),
        ("{", "package.json"),
        ('{"name": "acme", "version": "next"}', "next"),
        ('{"name": "other", "version": "2.0.0"}', "different packages: acme, other"),
    ],
)
def test_a_bad_release_is_named_and_nothing_is_written(project, manifest, cause):
    publish(project, "1.0.0", {"a": with_get()})
    project.write(f"releases/2.0.0/{'package.json' if manifest else 'README'}", manifest or "")
    outcome = draft(project)
    assert (outcome.status, cause in outcome.err) == (2, True)
    assert not (project.root / ".lastcall").exists()


@pytest.mark.parametrize(
    ("old", "new"), [('"format": 1', '"format": 2'), ('"acme/a"', '"acme/a\\"; run(\\""'), ("{", "")]
)
def test_a_damaged_catalogue_is_named(project, old, new):
    publish(project, "1.0.0", {"a": with_get()})
    draft(project)
    project.write(".lastcall/acme/catalogue.json", project.read(".lastcall/acme/catalogue.json").replace(old, new))
    project.write("index.ts", "")
    outcome = project.run("check")
    assert outcome.status == 2
    assert "catalogue.json" in outcome.err
    assert "lastcall pack draft" in outcome.err
