"""The node pack and the small packs, through the command line, with nothing installed."""

import pytest

MODEL = (
    "from typing import Optional\nfrom pydantic import BaseModel\n\nclass User(BaseModel):\n    name: Optional[str]\n"
)
UPGRADE = ("--offline", "--target=pydantic=2.11.7")


def rules(project, *options):
    return [found["rule"] for found in project.findings(*options)]


@pytest.mark.parametrize("module", ["fs", "node:fs"])
def test_a_fix_keeps_the_spelling_of_a_node_module(project, module):
    code = f'import {{ F_OK, access }} from "{module}";\naccess("a", F_OK, done);\n'
    expected = f'import {{ constants, access }} from "{module}";\naccess("a", constants.F_OK, done);\n'
    assert project.fixed("main.mjs", code, "--review") == expected


def test_a_member_of_what_node_returns_is_traced(project):
    project.write("main.cjs", 'require("http").createServer((request, response) => response.writeHeader(200));\n')
    assert rules(project) == ["node/write-header"]


def test_an_element_of_a_listing_is_traced(project):
    listing = 'await require("node:fs/promises").readdir(".", { withFileTypes: true })'
    project.write("main.cjs", f"async function list() {{ for (const entry of {listing}) log(entry.path); }}\n")
    assert rules(project) == ["node/dirent-path"]


def test_a_module_of_the_project_hides_nodes(project):
    project.write("package.json", "{}")
    project.write("tsconfig.json", '{"compilerOptions": {"baseUrl": "src"}}')
    project.write("src/constants.ts", "export const LIMIT = 1;\n")
    project.write("src/main.ts", 'export { LIMIT } from "constants";\n')
    assert rules(project) == []


def test_a_small_pack_is_silent_until_its_version_is_the_target(project):
    project.write("requirements.txt", "pydantic>=1.10,<2\n")
    project.write("models.py", MODEL)
    assert rules(project) == []
    assert rules(project, *UPGRADE) == ["pydantic/implicit-default"]


def test_a_field_is_found_in_a_model_whose_base_is_in_another_file(project):
    project.write("requirements.txt", "pydantic==1.10.13\n")
    project.write("base.py", "import pydantic\n\nclass Base(pydantic.BaseModel): ...\n")
    code = "from base import Base\n\nclass User(Base):\n    age: int | None\n"
    assert project.fixed("models.py", code, "--review", *UPGRADE) == code.replace("None", "None = None")


def test_a_config_and_its_options_are_rewritten_together_in_the_files_style(project):
    project.write("requirements.txt", "pydantic>=2\n")
    head = "from pydantic import BaseModel, {}\r\nclass User(BaseModel):\r\n"
    before = head.format("Extra") + "\tclass Config:\r\n\t\torm_mode = True\r\n\t\textra = Extra.forbid\r\n"
    after = '\tmodel_config = ConfigDict(\r\n\t\tfrom_attributes=True,\r\n\t\textra="forbid",\r\n\t)\r\n'
    assert project.fixed("models.py", before.encode(), "--review") == head.format("ConfigDict") + after


def test_a_setting_may_still_name_a_notice_of_a_library_that_has_a_small_pack(project):
    project.write("lastcall.toml", 'ignore = ["numpy/product"]\n')
    project.write("main.py", "import numpy\n")
    assert project.findings() == []


@pytest.mark.parametrize(
    ("old", "new"),
    [("/:file.:ext?", "/:file{.:ext}"), ("/api/*", "/api/{*splat}"), ("/:id(\\\\d+)", None), ("/ab*cd?", None)],
)
def test_a_route_pattern_is_respelled_unless_it_holds_a_regular_expression(project, old, new):
    project.write("package.json", '{"dependencies": {"express": "^5.1.0"}}')
    code = f'import {{ Router }} from "express";\nRouter().get("{old}", show);\n'
    project.write("main.mjs", code)
    assert rules(project) == ["express/route-pattern"]
    assert project.fixed("main.mjs", code, "--review") == code.replace(old, new or old)


@pytest.mark.parametrize(("framework", "found"), [("express", ["express/status-argument"]), ("restify", [])])
def test_res_is_taken_for_a_response_only_where_express_is_a_direct_dependency(project, framework, found):
    project.write("package.json", f'{{"dependencies": {{"{framework}": "^5.1.0"}}}}')
    project.write("node_modules/express/package.json", '{"name": "express", "version": "5.1.0"}')
    project.write("users.js", "exports.show = (req, res) => res.send(200, expression);\n")
    assert rules(project) == found
