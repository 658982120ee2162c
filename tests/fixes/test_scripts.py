"""A fix leaves JavaScript and TypeScript working."""

import pytest

from fixes.libraries import fix
from support.project import SDK, in_register

REWRITES = {
    "both tags of an element": (
        "a.tsx",
        'import { Card } from "kit";\nexport const a = <Card>x</Card>;\n',
        'import { Panel } from "kit";\nexport const a = <Panel>x</Panel>;\n',
    ),
    "both tags through a namespace": (
        "a.tsx",
        'import * as kit from "kit";\nexport const a = <kit.Card>x</kit.Card>;\n',
        'import * as kit from "kit";\nexport const a = <kit.Panel>x</kit.Panel>;\n',
    ),
    "a component that would lose its capital": (
        "a.tsx",
        'import { Box } from "kit";\nexport const a = <Box />;\n',
        'import { box as Box } from "kit";\nexport const a = <Box />;\n',
    ),
    "an attribute": (
        "a.tsx",
        'import { Panel } from "kit";\nexport const a = [<Panel isOpen />, <Panel isOpen={b} size="s" />];\n',
        'import { Panel } from "kit";\nexport const a = [<Panel open />, <Panel open={b} size={1} />];\n',
    ),
    "keys of types": (
        "a.ts",
        "import type { Options } from 'kit';\nexport type A = Options['wait'] | Pick<Options, 'wait' | 'b'>;\n",
        "import type { Options } from 'kit';\nexport type A = Options['timeout'] | Pick<Options, 'timeout' | 'b'>;\n",
    ),
    "a re-export and a shorthand": (
        "a.ts",
        'import { grab } from "kit";\nexport { grab };\nexport const a = { grab };\n',
        'import { take as grab } from "kit";\nexport { grab };\nexport const a = { grab };\n',
    ),
    "an object as the body of an arrow": (
        "a.ts",
        'import { wrap } from "kit";\nexport const a = () => wrap(1);\n',
        "export const a = () => ({ value: 1 });\n",
    ),
    "an object as a statement": ("a.js", 'import { wrap } from "kit";\nwrap(1);\n', "({ value: 1 });\n"),
    "a name in evaluated text": (
        "a.js",
        'import { grab } from "kit";\neval("grab(1)");\n',
        'import { take as grab } from "kit";\neval("grab(1)");\n',
    ),
    "a line for the same module": (
        "a.ts",
        'import { a } from "kit/new";\nimport { b } from "kit/old";\n',
        'import { a, b } from "kit/new";\n',
    ),
    "a lazy import": (
        "a.ts",
        'export const a = async () => (await import("kit")).shout("a");\n',
        'export const a = async () => (await import("kit/text")).loud("a");\n',
    ),
}


@pytest.mark.parametrize(("name", "before", "after"), REWRITES.values(), ids=REWRITES)
def test_a_safe_fix_fits_its_place(kit, name, before, after):
    assert fix(kit, {name: before}) == {name: after}


@pytest.mark.parametrize(
    ("name", "program", "reason"),
    [
        ("a.ts", "const a = escape('b');\n", "turn this script into a module"),
        ("a.ts", "import * as kit from 'kit';\ntype A = (typeof kit)['shout'];\n", "a string in a type"),
        ("a.ts", "export const NAME = 'kit/old';\nexport const a = import(NAME);\n", "in a constant"),
    ],
)
def test_what_cannot_be_made_safe_says_why(kit, name, program, reason):
    assert fix(kit, {name: program}) == {name: program}
    assert reason in kit.run("check").out


def test_a_member_of_the_projects_own_object_keeps_its_name(kit):
    kit.write("node_modules/kit/package.json", '{"name": "kit", "version": "2.0.0"}')
    kit.write("node_modules/kit/index.js", "exports.take = exports.grab = (x) => x;")
    uses = "own.grab(own.grab);\nconst { grab: other } = own;\n"
    after = fix(kit, {"a.js": f"import {{ grab }} from 'kit';\nconst own = {{ grab }};\n{uses}"})
    assert after == {"a.js": f"import {{ take }} from 'kit';\nconst own = {{ grab: take }};\n{uses}"}


@pytest.mark.parametrize("subpath", ["core", "plugin-entry"])
def test_a_name_goes_where_the_project_takes_it_from_already(openclaw, subpath):
    usual = f'import type {{ OpenClawConfig }} from "{SDK}/{subpath}";\n'
    files = {"a.ts": f'import type {{ OpenClawConfig }} from "{SDK}";\n', "b.ts": usual}
    assert fix(openclaw, files) == {"a.ts": usual, "b.ts": usual}


def test_a_transform_cannot_use_a_built_in_that_is_hidden(openclaw):
    found = openclaw.check("index.ts", in_register("const Object = 1;\nuse(api.config.agents.list);"))
    assert [each["fix"] for each in found] == [None]
    assert "built-in `Object`" in openclaw.run("check").out


@pytest.mark.parametrize(
    ("imported", "mock", "moved"),
    [
        ("{ slug } from 'kit/old'", "vi.mock('kit/old')", "vi.mock('kit/new')"),
        (
            "{ slug } from 'kit/old'",
            "jest.mock('kit/old', () => ({ ...jest.requireActual('kit/old'), slug }))",
            "jest.mock('kit/new', () => ({ ...jest.requireActual('kit/new'), slug }))",
        ),
        ("{ grab } from 'kit'", "vi.mock('kit', () => ({ grab, b }))", "vi.mock('kit', () => ({ take: grab, b }))"),
        (
            "{ shout } from 'kit'",
            "vi.mock('kit', () => ({ shout() {} }))",
            "vi.mock('kit/text', () => ({ loud() {} }))",
        ),
    ],
)
@pytest.mark.parametrize("paths", [[], ["app.ts"]])
def test_a_mock_moves_with_the_code_under_review(kit, imported, mock, moved, paths):
    files = {
        "app.ts": f"import {imported};\n",
        "middle.ts": "import './app.js';",
        "a.test.ts": f"{mock};\nimport './middle';",
    }
    assert fix(kit, files) == files
    after = fix(kit, files, "--review", *paths)
    assert after["app.ts"] != files["app.ts"]
    assert after["a.test.ts"] == f"{moved};\nimport './middle';"


@pytest.mark.parametrize(
    ("test", "grade"),
    [
        ("vi.mock('kit', () => ({ shout, b }));\nimport './app';", "review"),
        ("vi.mock('kit');\nimport './app';", "review"),
        ("vi.mock('kit');\nimport '@/app';", "review"),
        ("import * as kit from 'kit';\nvi.spyOn(kit, 'shout');\nimport './app';", "review"),
        ("const kit = require('kit');\nkit.shout = stub;\nrequire('./app');", "review"),
        ("vi.mock('kit', async (real) => ({ ...(await real()), b }));\nimport './app';", "safe"),
        ("vi.mock('kit', () => ({ shout }));", "safe"),
    ],
)
def test_only_a_mock_that_reaches_the_code_lowers_its_fix(kit, test, grade):
    kit.write("a.test.ts", test)
    assert {found["fix"] for found in kit.check("app.ts", "import { shout } from 'kit';\nshout();\n")} == {grade}


@pytest.mark.parametrize(
    ("body", "grade"),
    [
        ("if (seen.has(k)) return; const e = get(k); seen.add(k);", "review"),
        ("if (this.busy) return; get(k); this.busy = true;", "review"),
        ("if (isSeen(k)) return; get(k); mark(k);", "review"),
        ("if (seen.has(k)) return; seen.add(k); get(k);", "safe"),
        ("let n = 0; n += get(k);", "safe"),
    ],
)
def test_an_await_between_a_read_and_a_write_needs_review(kit, body, grade):
    program = f"""
        import {{ get }} from "kit";
        const seen = new Set(), isSeen = (k) => seen.has(k);
        function mark(k) {{ seen.add(k); }}
        export class A {{ async send(k) {{ {body} }} }}
        """
    assert kit.check("app.ts", program)[-1]["fix"] == grade
