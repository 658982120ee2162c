"""Uses in TypeScript that are no plain import, call or member access."""

import pytest

PACK = """
format = 1
name = "kit"
language = "typescript"

[defaults]
message = "Use the other."

[[rule]]
id = "component"
symbol = ["kit#Box", "kit#input"]

[[rule]]
id = "function"
symbol = "kit#grab"

[[rule]]
id = "module"
module = "kit/old"

[[rule]]
id = "member"
symbol = "kit#Options.wait"

[[rule]]
id = "attribute"
symbol = "kit#Panel"
arg = "isOpen"

[[rule]]
id = "value"
symbol = "kit#Panel"
arg = "size"
equals = "huge"
"""
KIT = 'import * as kit from "kit";\n'
LOAD = 'import { createRequire } from "node:module";\n'


@pytest.fixture
def found(project):
    """The rules that one line of code breaks."""
    project.write(".lastcall/kit/pack.toml", PACK)

    def rules(text, name="main.tsx"):
        findings = project.check(name, text, "--select", "kit")
        return [each["rule"].removeprefix("kit/") for each in findings]

    return rules


@pytest.mark.parametrize("name", ["view.tsx", "view.jsx"])
@pytest.mark.parametrize(
    ("element", "rules"),
    [
        ("<kit.Panel isOpen={true} />", ["attribute"]),
        ("<kit.Panel isOpen>text</kit.Panel>", ["attribute"]),
        ('<kit.Panel {...rest} size="huge" />', ["value"]),
        ('<kit.Panel size={"huge"} />', ["value"]),
        ('<kit.Panel size="small" data-isOpen="1"><a isOpen /></kit.Panel>', []),
        ("<kit.Other isOpen />", []),
        ("<kit.Box></kit.Box>", ["component"]),
    ],
)
def test_an_element_is_a_call_with_its_attributes(found, name, element, rules):
    assert found(f"{KIT}export const view = {element};", name) == rules


def test_a_closing_tag_and_an_html_element_are_no_findings(found):
    assert found('import { Box } from "kit";\n<Box></Box>;') == ["component", "component"]
    assert found('import { input } from "kit";\n<input></input>;') == ["component"]


def test_a_value_is_followed_through_the_props_of_a_component(found):
    assert found(f"{KIT}const Own = ({{ from }}) => from.grab();\n<Own from={{kit}} />;") == ["function"]


@pytest.mark.parametrize(
    ("written", "rules"),
    [
        ('kit.Options["wait"]', ["member"]),
        ("Partial<kit.Options>['wait' | 'other']", ["member"]),
        ('Pick<kit.Options, "other" | "wait">', ["member"]),
        ('Omit<kit.Options, "wait">', ["member"]),
        ('Pick<typeof kit, "grab">', ["function"]),
        ('Record<"wait", kit.Options>', []),
        ('Map<kit.Options, "wait">', []),
        ('{ wait: 1 }["wait"]', []),
    ],
)
def test_a_type_names_a_member_by_a_string(found, written, rules):
    assert found(f"{KIT}type T = {written};") == rules


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ('vi.mock("kit/old");', ["module"]),
        ('vi.mock(import("kit/old"), () => ({}));', ["module"]),
        ("jest.doMock('kit/old', () => ({}));", ["module"]),
        ('const real = await vi.importActual<object>("kit/old");', ["module"]),
        ('jest.requireActual("kit").grab();', ["function"]),
        ('vi.mock("kit", () => ({ grab: vi.fn() }));', ["function"]),
        ('vi.mock("kit", () => ({ "grab"() {} }));', ["function"]),
        ('const grab = jest.fn();\njest.mock("kit", function () { return { grab }; });', ["function"]),
        ('vi.mock("kit", () => ({ other: { grab: 1 }, make: () => ({ grab: 1 }) }));', []),
        ('vi.mock("other", () => ({ grab: 1 }));\nimport "kit";', []),
        ('server.mock("kit/old");', []),
    ],
)
def test_a_mock_uses_its_module_and_the_exports_that_it_gives(found, text, rules):
    assert found(text, "main.test.ts") == rules


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        (f'{LOAD}const load = createRequire(import.meta.url);\nload("kit/old");', ["module"]),
        (f'{LOAD}let load;\nload = createRequire(base);\nload("kit").grab();', ["function"]),
        ('import Module from "node:module";\nModule.createRequire(base)("kit/old");', ["module"]),
        (f'{LOAD}const load = createRequire(base);\nlog("kit/old");', []),
        ('const PATH = "kit/old";\nawait import(PATH);\nrequire(PATH);', ["module"]),
        ('export const PATH = "kit" as const;\n(await import(PATH)).grab();', ["function"]),
        ('const PATH = "kit/old";\nlog(PATH);', []),
        ('let path = "kit/old";\npath = other;\nawait import(path);', []),
        ('const path = "kit/old";\nconst load = (path) => import(path);', []),
        ('{ const path = "kit/old"; }\nawait import(path);', []),
        ('const a = "kit";\nfunction f() { const { a } = require(a); }', []),
    ],
)
def test_a_module_is_loaded_through_another_name(found, text, rules):
    assert found(text, "main.ts") == rules
