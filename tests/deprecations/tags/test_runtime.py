"""JavaScript that deprecates at run time. Node says which lines warn."""

import re
import subprocess

import pytest

LIBRARY = """
const util = require("node:util");
function remove() {}
exports.remove = remove;
exports.rm = util.deprecate(remove, "rm() is deprecated. " + 'Use remove() instead.');
exports.drop = function () { process.emitWarning("drop() is old.", "DeprecationWarning"); };
exports.slow = function () { process.emitWarning("slow() is slow."); };
exports.maybe = function (old) { if (old) process.emitWarning("old is deprecated.", "DeprecationWarning"); };
exports.early = function (old) { if (!old) return; process.emitWarning("old is deprecated.", "DeprecationWarning"); };
exports.Cart = class { size() { process.emitWarning(`size() is old.`, { type: "DeprecationWarning" }); } };
"""
CALLS = ["rm()", "drop()", "Cart().size()", "remove()", "slow()", "maybe()", "early()"]
MAIN = "const shop = require('shop');\n" + "".join(f"{'new ' * ('Cart' in each)}shop.{each};\n" for each in CALLS)


@pytest.fixture
def shop(project):
    project.write("package.json", '{"dependencies": {"shop": "^2.0.0"}}')
    project.write("node_modules/shop/package.json", '{"name": "shop", "version": "2.1.0"}')
    project.write("node_modules/shop/index.js", LIBRARY)
    return project


def test_only_what_is_sure_to_warn_is_found(shop):
    findings = shop.check("main.cjs", MAIN)
    assert [each["line"] for each in findings] == [2, 3, 4]
    assert "rm() is deprecated. Use remove() instead." in findings[0]["message"]


@pytest.mark.node
def test_node_warns_on_those_lines(shop):
    shop.write("main.cjs", MAIN)
    done = subprocess.run(["node", "--trace-deprecation", "main.cjs"], cwd=shop.root, capture_output=True, text=True)
    assert re.findall(r"main\.cjs:(\d+)", done.stderr) == ["2", "3", "4"]


def test_the_default_import_of_a_function_with_a_namespace(shop):
    declarations = """
        interface Request {
            /** @deprecated */
            param(name: string): string }
        declare function e(): { get(path: string, ...handlers: Array<(request: Request) => void>): void };
        declare namespace e { const version: string }
        export = e;
    """
    shop.write("node_modules/shop/index.d.ts", declarations)
    findings = shop.check("main.ts", 'import shop from "shop";\nshop().get("/", (request) => request.param("a"));')
    assert [each["rule"] for each in findings] == ["shop/Request.param"]
