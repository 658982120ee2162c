"""The docs' examples run, their generated parts are current, and their links lead somewhere."""

import re
import shlex
import shutil

import pytest
import yaml

from lastcall.packs import schema
from lastcall.workspace.settings import Settings
from support.project import REPOSITORY

DOCS = REPOSITORY / "docs"
PAGES = [REPOSITORY / "README.md", *sorted(DOCS.glob("*.md"))]


def text_of(name):
    return (DOCS / name).read_text("utf-8")


def blocks(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(name), re.MULTILINE | re.DOTALL)


def test_the_first_rule_gives_the_output_shown(project):
    project.write(".lastcall/acme/pack.toml", blocks("writing-rules.md", "toml")[0].encode())
    command, output = blocks("writing-rules.md", "console")[0].split("\n", 1)
    assert project.run(*command.split()[2:]) == (0, output, "")


@pytest.mark.parametrize("pack", re.split(r"(?=format = 1)", "".join(blocks("writing-rules.md", "toml")))[1:], ids=len)
def test_the_recipes_pass(project, pack):
    project.write("pack/pack.toml", pack.encode())
    outcome = project.run("pack", "test", "pack")
    assert outcome.status == 0, outcome.out + outcome.err
    assert outcome.out.startswith(f"{pack.count('[[rule.test]]')} examples")


def test_the_guide_to_adopting_runs(project):
    """Each line shown must start a line of the output."""
    shutil.copytree(REPOSITORY / "examples" / "openclaw-standup", project.root, dirs_exist_ok=True)
    statuses = []

    def run(command):
        outcome = project.run(*shlex.split(command.partition(" > ")[0])[1:])
        statuses.append(outcome.status)
        return outcome.out.splitlines()

    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text_of("adopting.md"), re.MULTILINE | re.DOTALL):
        if language == "toml":
            project.write("lastcall.toml", block)
        elif language == "yaml":
            assert yaml.safe_load(block)
            for command in re.findall(r"lastcall check.*", block):
                run(command)
        else:
            for command, *shown in map(str.splitlines, re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]):
                lines = run(command)
                assert [
                    start for start in shown if start != "..." and not any(x.startswith(start) for x in lines)
                ] == []
    # The three jobs of CI come after the first five commands, and pass.
    assert statuses == [1, 0, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0]


def test_the_settings_shown_are_valid(openclaw):
    openclaw.write("lastcall.toml", blocks("settings.md", "toml")[0].encode())
    assert openclaw.run("check")[::2] == (0, "")


@pytest.mark.parametrize(
    ("page", "table"),
    [("settings.md", Settings)]
    + [("writing-rules.md", table) for table in (schema.RuleTable, schema.Example, schema.PackFile, schema.Root)],
)
def test_every_key_is_documented(page, table):
    quoted = " ".join(re.findall(r"`[^`\n]+`", text_of(page)))
    assert [key for key in table.__struct_encode_fields__ if not re.search(rf"\b{key}\b", quoted)] == []


@pytest.mark.parametrize(
    ("name", "command"),
    [("rules.md", ["rules", "--format", "markdown"])]
    + [(f"schemas/{kind}.json", ["pack", "schema", kind]) for kind in ("pack", "rules", "settings")],
)
def test_generated_pages_are_current(project, name, command):
    is_current = project.run(*command).out == text_of(name)
    assert is_current, "Run `make docs`."


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / (name or page.name)
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
