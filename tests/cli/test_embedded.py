"""Code in notebooks, and in Vue and Svelte components."""

import json

import pytest

from support.project import code

PYTHON_PACK = """
    format = 1
    name = "acme"
    language = "python"
    [[rule]]
    id = "old"
    symbol = "acme#old"
    rename = "acme.tools#new"
    fix = "safe"
    message = "Use new."
"""
SCRIPT_PACK = PYTHON_PACK.replace("python", "typescript").replace("acme.tools", "acme/tools").replace("new", "fresh")


def notebook(*sources, language="python", **layout):
    """A text that starts with `md:` is a Markdown cell."""
    output = {"output_type": "stream", "name": "stdout", "text": ["from acme import old\n", "old() 结果"]}
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": [source]}
        if source.startswith("md:")
        else {"cell_type": "code", "metadata": {"n": 1.50}, "outputs": [output], "source": source.splitlines(True)}
        for source in sources
    ]
    data = {"cells": cells, "metadata": {"kernelspec": {"language": language}}, "nbformat": 4}
    return json.dumps(data, **({"indent": 1, "ensure_ascii": False} | layout)) + "\n"


@pytest.fixture
def acme(project):
    project.write(".lastcall/acme/pack.toml", PYTHON_PACK)
    return project


@pytest.fixture
def web(project):
    project.write(".lastcall/acme/pack.toml", SCRIPT_PACK)
    return project


@pytest.mark.parametrize(
    "save",
    [
        lambda *cells: notebook(*cells).encode(),
        lambda *cells: notebook(*cells, indent="\t", ensure_ascii=True).encode(),
        lambda *cells: notebook(*cells, indent=None, separators=(",", ":")).encode(),
        lambda *cells: notebook(*cells).replace("\n", "\r\n").encode("utf-8-sig"),
    ],
    ids=["jupyter", "escaped", "compact", "windows"],
)
def test_a_notebook_changes_only_in_its_code(acme, save):
    before = ("md:old()", "%pip install acme\nfrom acme import old, other", "", 'print("🦞\\n", old())\n')
    after = (
        before[0],
        "%pip install acme\nfrom acme import other\nfrom acme.tools import new",
        "",
        'print("🦞\\n", new())\n',
    )
    assert acme.fixed("a.ipynb", save(*before)).encode() == save(*after)


def test_a_source_that_is_one_string_stays_one(acme):
    text = '{"cells": [{"source": "from acme import old\\nold()", "cell_type": "code"}]}'
    assert acme.fixed("a.ipynb", text) == text.replace("acme", "acme.tools").replace("old", "new")


def test_a_finding_has_its_place_in_the_file_and_in_the_cell(acme):
    text = notebook("md:Title", "import acme", 'x = 1\nprint("🦞", acme.old())', ensure_ascii=True)
    [found] = acme.check("a.ipynb", text.encode())
    assert text.splitlines()[found["line"] - 1][found["column"] - 1 : found["end_column"] - 1] == "old"
    assert (found["cell"], found["cell_line"], found["cell_column"]) == (3, 2, 17)
    assert acme.run("check").out.startswith("a.ipynb:cell 3:2:17: warning acme/old\n")


@pytest.mark.parametrize(
    ("cell", "uses"),
    [
        ("%%bash\nacme.old() 'unclosed", 0),
        ("%%time\nacme.old()", 1),
        ("%time x = acme.old()", 1),
        ("if x:\n    !echo it's \\\n  acme.old()\nacme.old()", 1),
        ("files = !ls (\nacme.old()", 1),
        ("pip install acme\nacme.old?\ncat = acme.old()", 1),
        ("x = (3\n%acme.old())", 1),
        ("x = '''\n%''' + acme.old()", 1),
        ("acme.old()\nhalf_typed(1, [", 1),
        ('"""never closed', 0),
        ("acme.old()  # lastcall: ignore[acme/old]", 0),
    ],
)
def test_ipython_syntax_hides_no_code_and_is_none(acme, cell, uses):
    acme.write("a.ipynb", notebook("import acme", cell, "acme.old()").encode())
    assert [(found["cell"], found["fix"]) for found in acme.findings()] == [(2, "safe")] * uses + [(3, "safe")]
    assert acme.run("fix").status == 0


def test_a_name_that_a_magic_uses_is_kept(acme):
    fixed = acme.fixed("a.ipynb", notebook("from acme import old", "%timeit -n 5 old()").encode())
    assert fixed == notebook("from acme.tools import new as old", "%timeit -n 5 old()")


@pytest.mark.parametrize("text", ["", notebook("from acme import old", language="R")], ids=["empty", "R"])
def test_a_notebook_without_python_has_no_findings(acme, text):
    assert acme.check("a.ipynb", text.encode()) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"cells": [\n<<<<<<<', "not valid JSON: Expecting value (line 3)"),
        ('{"worksheets": []}', "not a notebook of format 4"),
        ('{"cells": [{"cell_type": "code", "source": [1]}]}', "not a notebook of format 4"),
    ],
)
def test_a_damaged_notebook_is_named(acme, text, cause):
    acme.write("a.ipynb", text)
    outcome = acme.run("check")
    assert outcome.status == 2
    assert cause in outcome.err


@pytest.mark.parametrize("name", ["App.vue", "App.svelte"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_component_changes_only_in_its_scripts(web, name, newline):
    text = code("""
        <!-- <script> -->
        <template><p>结果 it's {{ a < b }}</p><template #x /></template>
        <script lang="ts">
          import { NAME } from "MODULE";
        </script>
        <script setup lang="ts" generic="T extends Map<string, 1>">const a: T = NAME(); // end</script>
        <style>p::after { content: "<script>" }</style>
    """).replace("\n", newline)
    before = text.replace("NAME", "old").replace("MODULE", "acme")
    assert [(found["line"], found["column"]) for found in web.check(name, before.encode())][-1] == (6, 73)
    assert web.fixed(name, before.encode()) == text.replace("NAME", "fresh").replace("MODULE", "acme/tools")


@pytest.mark.parametrize("markup", ["<p>{old()}</p>", "<p>{$old}</p>", '<Old @click="1" />'])
def test_a_name_that_the_markup_uses_is_kept(web, markup):
    fixed = web.fixed("App.svelte", f'<script>\nimport {{ old }} from "acme";\n</script>\n{markup}')
    assert fixed == f'<script>\nimport {{ fresh as old }} from "acme/tools";\n</script>\n{markup}'


@pytest.mark.parametrize(
    "text",
    [
        "<p>No script</p>",
        '<!-- <script>import { old } from "acme"</script> -->',
        '<svelte:head><script>import { old } from "acme"</script></svelte:head>',
        '<script lang="coffee">import { old } from "acme"</script>',
        '<script>\n// lastcall: ignore[acme/old]\nimport { old } from "acme"</script>',
    ],
)
def test_what_is_not_a_components_code(web, text):
    assert web.check("App.svelte", text) == []
