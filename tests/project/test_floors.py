"""A fix that needs more than the floor asks for review, and raises every declared floor."""

import pytest

NEEDS = 'needs = "1.10"'


def dependencies(*lines, more=""):
    return {"pyproject.toml": f"[project]\ndependencies = {list(lines)}\n{more}"}


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (
            "pyproject.toml",
            '[project]\ndependencies = [\n  "Acme[é] (>=1.9,<3) ; os_name == \\"nt\\"", # note\n]',
            None,
        ),
        ("pyproject.toml", "[project]\ndependencies = ['acme']", "[project]\ndependencies = ['acme>=1.10']"),
        (
            "pyproject.toml",
            '[project.optional-dependencies]\na = ["acme>=1.9"]\n[dependency-groups]\nb = ["acme~=1.9"]',
            None,
        ),
        ("pyproject.toml", '[tool.poetry.dependencies]\nacme = { version = "^1.9", extras = ["x"] }', None),
        (
            "pyproject.toml",
            '[tool.poetry.dependencies]\nacme = [{ version = "^1.9", python = "<3.10" }, { version = "^2", python = ">=3.10" }]',
            None,
        ),
        ("requirements.txt", "\ufeffacme >= 1.9, < 3  # 注\r\nacme-extra>=1.0\r\n", None),
        ("requirements/base.txt", "acme==1.9\n", None),
        ("requirements.txt", "acme[x]; python_version > '3'\n", "acme[x]>=1.10; python_version > '3'\n"),
        ("setup.cfg", "[options]\ninstall_requires =\n\tother\n\tacme>=1.9\n[other]\nx =\n  acme>=1.0\n", None),
        ("setup.py", 'WANTED = ["é", "acme>=1.9"]\nsetup(install_requires=WANTED)\n', None),
        ("Pipfile", '[packages]\nacme = ">=1.9"\n', None),
        ("package.json", '{"peerDependencies": {"acme": ">=1.9.0 <3"}, "devDependencies": {"acme": "^1.9.0"}}', None),
    ],
)
def test_each_kind_of_manifest(acme, name, old, new):
    acme.with_rule(NEEDS, {name: old}, "typescript" if name == "package.json" else "python")
    assert acme.finding()["fix"] == "review"
    acme.fix("--review")
    assert acme.is_fixed
    assert acme.project.read(name) == (new or old.replace("1.9", "1.10"))


def test_a_comment_in_setup_cfg_is_no_part_of_the_range(acme):
    acme.with_rule(
        'needs = "3.10"', {"setup.cfg": "[options]\nPython_Requires = >=3.9  # note\n"}, header='package = "python"'
    )
    acme.fix("--review")
    assert ">=3.10  # note" in acme.project.read("setup.cfg")


def test_every_floor_rises_in_one_fix(acme):
    files = dependencies("acme>=1.9") | {"requirements-dev.txt": "-r deps/all.txt\n", "deps/all.txt": "acme>1.2\n"}
    acme.with_rule(NEEDS, files).fix("--review")
    assert all("acme>=1.10" in acme.project.read(name) for name in ("pyproject.toml", "deps/all.txt"))


@pytest.mark.parametrize(
    ("files", "grade"),
    [
        ({}, "review"),
        (dependencies("acme>=1.10rc1"), "review"),
        (dependencies("acme>=1.10.post1"), "safe"),
        (dependencies("acme>=1.9") | {"requirements.txt": "acme>=1.10"}, "review"),
        (dependencies("acme>=1.9") | {"requirements.txt": "acme==2.0"}, "review"),
        (dependencies("acme>=1.9", more='[dependency-groups]\ndev = ["acme>=2"]'), "review"),
        (dependencies('acme>=1.9; os_name == "nt"', 'acme>=2; os_name != "nt"'), "review"),
        (dependencies("acme>=1.9") | {".venv/lib/python3.12/site-packages/acme-2.0.dist-info/RECORD": ""}, "review"),
        (dependencies("acme") | {".venv/lib/python3.12/site-packages/acme-2.0.dist-info/RECORD": ""}, "safe"),
        ({"requirements.txt": "acme==2.0"}, "safe"),
    ],
)
def test_which_bound_is_the_floor(acme, files, grade):
    assert acme.with_rule(NEEDS, files).finding()["fix"] == grade


def test_a_file_with_hashes_is_left_to_its_tool(acme):
    pinned = "acme==1.9 \\\n    --hash=sha256:00\n"
    acme.with_rule(NEEDS, {"requirements.in": "acme\n", "requirements.txt": pinned})
    assert "update requirements.txt" in " ".join(acme.project.run("check", "--select", "acme").out.split())
    acme.fix("--review")
    assert [acme.project.read(f"requirements.{end}") for end in ("in", "txt")] == ["acme>=1.10\n", pinned]


def test_a_target_withholds_the_fix_and_keeps_the_finding(acme):
    acme.with_rule(NEEDS, dependencies("acme>=1.0"))
    assert [acme.finding("--target", f"acme={each}")["fix"] for each in ("1.9", "1.10")] == [None, "review"]
    assert "the target is 1.9" in " ".join(acme.project.run("check", "--target", "acme=1.9").out.split())


def test_only_a_target_overrules_a_cap(acme):
    acme.with_rule(NEEDS, dependencies("acme>=1.0,<1.10")).fix("--review")
    assert not acme.is_fixed
    acme.fix("--review", "--target", "acme=2.0")
    assert acme.is_fixed
    assert "'acme>=1.10'" in acme.project.read("pyproject.toml")


@pytest.mark.parametrize(
    ("installed", "header", "note"),
    [
        ("1.9", "", "above the installed version (1.9). For only the fixes that work there, use --target acme=1.9."),
        ("2.0", 'checked_against = "1.8"', "above the newest checked version (1.8)"),
        ("1.10", "", None),
    ],
)
def test_the_summary_says_when_the_new_floor_is_past_what_the_project_has(acme, installed, header, note):
    summary = acme.with_rule(NEEDS, dependencies("acme>=1.0"), header=header).installed(installed).fix("--review")
    assert acme.is_fixed
    assert note in summary if note else "--target" not in summary


@pytest.mark.parametrize(
    ("asked", "name", "old"),
    [
        ("catalog:", "pnpm-workspace.yaml", "\ufeff# 注\r\ncatalog:\r\n  other: ^1.0.0\r\n  acme: ^1.9.0 # note\r\n"),
        ("catalog:web", "pnpm-workspace.yaml", "catalogs:\n  web:\n    'acme': '>=1.9.0 <3'\n"),
        ("catalog:default", ".yarnrc.yml", "catalog: { acme: 1.9.0 }\n"),
        ("catalog:", "package.json", '{"workspaces": {"packages": ["web"], "catalog": {"acme": "^1.9.0"}}}'),
    ],
)
def test_a_catalog_holds_the_floor(acme, asked, name, old):
    member = {"web/package.json": f'{{"dependencies": {{"acme": "{asked}"}}}}'}
    acme.with_rule(NEEDS, {name: old, **member}, "typescript").installed("1.12.0")
    (acme.project.root / "main.ts").rename(acme.project.root / "web/main.ts")
    assert acme.finding()["fix"] == "review"
    acme.fix("--review")
    assert acme.project.read(name) == old.replace("1.9", "1.10")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("environment.yml", "dependencies:\n  - python=3.11\n  - conda-forge::acme >=1.9\n"),
        ("environment.yml", "dependencies:\n  - acme=1=py_0\n"),
        ("environment.yaml", "dependencies:\n  - pip\n  - pip:\n      - acme>=1.9\n"),
    ],
)
def test_a_conda_environment_gives_a_floor_and_is_left_to_the_user(acme, name, text):
    acme.with_rule(NEEDS, {name: text}).installed("1.12")
    assert f"Then update {name}" in acme.project.run("check").out
    acme.fix("--review")
    assert acme.is_fixed
    assert acme.project.read(name) == text


def test_a_requirements_file_that_cannot_be_read_is_named(acme):
    outcome = acme.with_rule(NEEDS, {"requirements.txt": "acme>=1.9 # é\n".encode("latin-1")}).project.run("check")
    assert "requirements.txt: Its requirements are not used. The file is not valid UTF-8" in outcome.err


def test_a_package_that_comes_through_a_sibling_has_the_siblings_versions(acme):
    files = {
        "package.json": '{"workspaces": ["kit", "web"]}',
        "kit/package.json": '{"name": "kit", "dependencies": {"acme": "^1.9.0", "web": "*"}}',
        "kit/index.ts": 'export * as acme from "acme";',
        "web/package.json": '{"name": "web", "dependencies": {"kit": "*"}}',
        "web/use.ts": 'import { acme } from "kit";\nacme.old();',
    }
    found = acme.with_rule(f'{NEEDS}\nremoved_in = "3.0.0"', files, "typescript").finding("web")
    assert (found["status"], found["fix"]) == ("deprecated", "review")
