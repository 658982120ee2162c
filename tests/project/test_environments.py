"""Which environment is the project's, where its packages come from, and what is not there to be read."""

import json
import os
import re
from base64 import urlsafe_b64encode
from hashlib import sha256
from pathlib import Path, PurePosixPath

import pytest

from lastcall.project.environment import ENVIRONMENT_VARIABLES, Environment, locations
from lastcall.project.environment.inventory import direct_dependencies, may_pin_versions
from lastcall.project.files import Files

SITE = ".venv/lib/python3.12/site-packages"
LOCKS = Path(__file__).with_name("locks")


def venv(project, name):
    project.write(f"{name}/pyvenv.cfg", "version = 3.12.1")
    project.write(f"{name}/bin/python", "")
    return project.root / name


def location(folder):
    return Environment(Files()).location(folder, "python")


def unchecked(project, *arguments):
    return [
        (each["kind"], each["subject"])
        for each in json.loads(project.run("check", "--format", "json", *arguments).out)["unchecked"]
    ]


@pytest.mark.parametrize(
    ("name", "files", "variables"),
    [
        ("app/env", {}, {}),
        ("app/build/py", {"pyproject.toml": ""}, {"UV_PROJECT_ENVIRONMENT": "build/py"}),
        ("store/one", {".pdm-python": "../store/one/bin/python"}, {}),
        ("store/one", {".venv": "../store/one\n"}, {}),
        ("store/one", {".venv": "one\n"}, {"WORKON_HOME": "{root}/store"}),
        ("app/.hatch", {"pyproject.toml": '[tool.hatch.envs.default]\npath = ".hatch"'}, {}),
        ("store/env/virtual/app/{digest}/app", {"hatch.toml": ""}, {"HATCH_DATA_DIR": "{root}/store"}),
    ],
)
def test_the_projects_own_comes_before_those_that_are_only_near(project, monkeypatch, name, files, variables):
    app = project.write("app/.git", "").parent
    near = {"CONDA_PREFIX": venv(project, "conda"), "CONDA_DEFAULT_ENV": "base"}
    near |= {"VIRTUAL_ENV": venv(project, "hook"), "PRE_COMMIT": "1"}
    for variable, value in (near | variables).items():
        monkeypatch.setenv(variable, str(value).format(root=project.root))
    assert location(app) == project.root / "conda"
    above = venv(project, ".venv")
    assert location(app) == above
    for file, text in files.items():
        project.write(f"app/{file}", text)
    own = venv(project, name.format(digest=urlsafe_b64encode(sha256(bytes(app)).digest())[:8].decode()))
    assert location(app) == own


def test_a_project_that_manages_its_environment_borrows_none(project):
    venv(project, ".venv")
    project.write("app/.git", "")
    assert location(project.write("app/uv.lock", "").parent) is None


def test_every_variable_that_is_read_is_listed():
    read = re.findall(r'environ\.get\("(\w+)"\)', Path(locations.__file__).read_text())
    assert set(read) - set(ENVIRONMENT_VARIABLES) == set()


def test_imports_that_lead_to_nothing_installed(project):
    project.write("pyproject.toml", '[project]\ndependencies = ["Shop_Kit", "PyYAML", "here"]')
    code = '"""\nimport this into your code\n"""\nimport os, imp, own, here\nimport yaml\ndef f():\n  import shop_kit.cart\n'
    project.write("main.py", f"{code}try:\n  import ujson\nexcept ImportError:\n  pass\n")
    project.write("own.py", "import os\n")
    assert [kind for kind, _ in unchecked(project)] == ["environment"]
    venv(project, ".venv")
    project.write(f"{SITE}/here.py", "")
    assert unchecked(project) == [("dependency", "shop-kit"), ("dependency", "yaml")]


def test_npm_packages_that_are_not_installed(project):
    project.write("package.json", '{"dependencies": {"@acme/kit": "1", "here": "1"}}')
    project.write("node_modules/here/package.json", "{}")
    project.write("main.js", 'import "@acme/kit/deep";\nimport "here";\nimport "fs";\nimport "./own";\n')
    assert unchecked(project) == [("dependency", "@acme/kit")]


def test_code_beside_a_virtual_environment_is_checked(project):
    venv(project, "app")
    for name in ("main.py", "lib/aid.py", "bin/tool.py", "lib/python3.12/site-packages/shop.py"):
        project.write(f"app/{name}", "import imp\n")
    assert [found["path"] for found in project.findings()] == ["app/lib/aid.py", "app/main.py"]


@pytest.mark.skipif(os.name == "nt", reason="A link needs a privilege there")
def test_a_link_to_code_elsewhere_is_named(project):
    venv(project, ".venv")
    for name in ("common/aid.py", "data/a.csv", "app/inner/main.py"):
        project.write(name, "")
    for name, target in (("common", "../common"), ("data", "../data"), ("again", "inner")):
        (project.root / "app" / name).symlink_to(target)
    assert [(kind, Path(subject).name) for kind, subject in unchecked(project, "app")] == [("file", "common")]


def origins(project, language):
    return {each.name: each.origin for each in direct_dependencies(Environment(Files()), project.root, language)}


def test_where_python_packages_come_from(project):
    declared = ["plain", "by-url @ https://example.com/a.whl", "member", "locked", "built"]
    project.write("pyproject.toml", f"[project]\ndependencies = {declared}\n[tool.uv.sources]\nmember.workspace = true")
    project.write("requirements.txt", "-e git+https://example.com/a.git#egg=cloned\n")
    project.write("uv.lock", '[[package]]\nname = "locked"\nversion = "1"\nsource = { editable = "../locked" }')
    project.write(f"{SITE}/built-1.0.dist-info/direct_url.json", '{"url": "file:///built", "dir_info": {}}')
    expected = {"plain": "index", "by-url": "url", "member": "workspace", "locked": "path", "built": "path"}
    assert origins(project, "python") == expected | {"cloned": "git"}


def test_where_npm_packages_come_from(project):
    ranges = {"index": "^1.0.0", "path": "file:../a", "git": "acme/kit#main", "url": "https://example.com/a.tgz"}
    ranges |= {"alias": "npm:kit@1", "workspace": "*"}
    project.write(
        "package.json", json.dumps({"workspaces": ["inner"], "dependencies": ranges, "engines": {"node": "20"}})
    )
    project.write("inner/package.json", '{"name": "workspace"}')
    assert origins(project, "typescript") == {name: name for name in ranges}


@pytest.mark.parametrize("lock", sorted(LOCKS.glob("*/*")), ids=lambda path: path.parent.name)
def test_the_version_and_origin_in_each_tools_lock_file(project, lock):
    is_python = lock.parent.name.startswith(("pip", "poetry", "uv"))
    language, name, version = (
        ("python", "typing-extensions", "4.9.0") if is_python else ("typescript", "react", "18.2.0")
    )
    assert may_pin_versions(PurePosixPath(lock.name))
    project.write(lock.name, lock.read_bytes())
    project.write("package.json", '{"dependencies": {"react": "*"}}')
    project.write("requirements.in", "typing_extensions\n")
    [found] = direct_dependencies(Environment(Files()), project.root, language)
    assert (found.name, found.version, found.origin) == (name, version, "index")


def test_a_long_key_in_yarns_lock_file(project):
    key = ", ".join(f"kit@npm:^1.{minor}.0" for minor in range(80))
    text = f'__metadata:\n  version: 8\n\n? "{key}"\n:\n  version: 1.80.0\n'
    project.write("yarn.lock", text)
    assert Environment(Files()).dependencies.locked(project.root, "kit", "typescript") == ["1.80.0"]


@pytest.mark.parametrize(("members", "inherited"), [([], []), (["inner"], ["2.0"])])
def test_a_package_inside_another_has_its_versions_only_as_a_member(project, members, inherited):
    project.write(
        "pyproject.toml", f'[project]\ndependencies = ["shop==2.0"]\n[tool.uv.workspace]\nmembers = {members}'
    )
    inner = project.write("inner/pyproject.toml", '[project]\nname = "inner"').parent
    assert Environment(Files()).dependencies.locked(inner, "shop", "python") == inherited
