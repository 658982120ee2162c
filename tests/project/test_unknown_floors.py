"""Where a floor comes from, and that a fix needs review where it cannot be told."""

import pytest

# With no floor at all, this rule's fix would be safe.
GONE = 'needs = "1.10"\nremoved_in = "2.0"'
SITE = ".venv/lib/python3.12/site-packages"
RELEASES = 'releases = [{ version = "1.5", date = "2020-01", source = "https://example.com" }]'


def reason(acme):
    return " ".join(acme.project.run("check", "--select", "acme").out.split())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("requirements-dev.txt", "acme>=2\n"),
        ("requirements/test.txt", "acme==2.0\n"),
        ("pyproject.toml", '[project]\ndependencies = ["acme"]\n[dependency-groups]\nqa = ["acme>=2"]'),
        ("pyproject.toml", '[project.optional-dependencies]\ntests = ["acme>=2"]'),
        ("Pipfile", '[dev-packages]\nacme = "*"\n'),
        ("package.json", '{"devDependencies": {"acme": "^2.0.0"}}'),
    ],
)
def test_a_development_requirement_is_no_floor(acme, name, text):
    acme.with_rule(GONE, {name: text}, "typescript" if name == "package.json" else "python").installed("2.0.0")
    assert acme.finding()["fix"] == "review"
    assert "only a development requirement" in reason(acme)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("setup.py", "setup(install_requires=wanted())"),
        ("setup.py", "WANTED = ['six']\nWANTED.append(more)\nsetup(install_requires=WANTED)"),
        ("setup.py", "print 'old'\nsetup(install_requires=['acme>=1'])"),
        ("setup.cfg", "[options]\ninstall_requires = file: gone.txt\n"),
        ("pyproject.toml", '[project]\ndynamic = ["dependencies"]'),
        ("pyproject.toml", '[project\ndependencies = ["acme>=1'),
        ("requirements.txt", "acme>=one\n"),
        ("requirements.txt", "-r ../../elsewhere.txt\n"),
        ("main.py", "# /// script\n# dependencies = [\n# ///\nimport acme\nacme.old()\n"),
        ("package.json", '{"dependencies": {"acme": "catalog:"}}'),
    ],
)
def test_a_bound_that_cannot_be_read_is_unknown(acme, name, text):
    acme.with_rule(GONE, {name: text}, "typescript" if name == "package.json" else "python").installed("2.0.0")
    assert acme.finding()["fix"] == "review"
    assert "cannot be read" in reason(acme)
    assert acme.finding("--host", "acme=1.10.0")["fix"] == "safe"


@pytest.mark.parametrize(
    "files",
    [
        {"setup.cfg": "[options]\ninstall_requires = file: a.txt, b.txt\n", "a.txt": "", "b.txt": "acme>=VERSION"},
        {"setup.cfg": "[options.extras_require]\nweb =\n  acme>=VERSION\n"},
        {"setup.py": "A: list = ['six']\nsetup(**{'install_requires': A + ['acme>=VERSION']})"},
        {"setup.py": "setup(extras_require={'web': ['acme>=VERSION']})"},
        {"setup.py": "setup(install_requires=read('reqs/base.txt'))", "reqs/base.txt": "acme>=VERSION"},
        {"setup.py": "setup(classifiers=['Framework :: Acme :: VERSION', 'Framework :: Acme :: 2.0'])"},
        {"pyproject.toml": '[tool.flit.metadata]\nrequires = ["acme (>=VERSION)"]'},
        {"requirements.txt": "acme \\\r\n  >=VERSION\r\n"},
        {"environment.yml": "dependencies:\n  - acme >=VERSION\n"},
        {"main.py": '# /// script\r\n# dependencies = ["acme>=VERSION"]\r\n# ///\r\nimport acme\r\nacme.old()\r\n'},
        {"package.json": '{"private": true, "devDependencies": {"acme": "^vVERSION"}}'},
    ],
)
def test_each_place_that_declares_a_floor(acme, files):
    for version, grade in (("1.9", "review"), ("1.10", "safe")):
        written = {name: text.replace("VERSION", version) for name, text in files.items()}
        acme.with_rule(GONE, written, "typescript" if "package.json" in files else "python").installed("2.0.0")
        assert acme.finding()["fix"] == grade


@pytest.mark.parametrize("line", ["acme 1.9", "acme 1.9.* py_0", "acme=1.9", "conda-forge::acme =1.9=py_0"])
def test_a_version_in_a_conda_environment_stands_for_all_that_start_so(acme, line):
    found = acme.with_rule(GONE, {"environment.yml": f"dependencies:\n  - {line}\n"}).finding()
    assert "(you have <1.10)" in found["message"]


def test_a_floor_rises_in_a_file_that_powershell_wrote(acme):
    acme.with_rule(GONE, {"requirements.txt": "acme \\\r\n >=1.9\r\n".encode("utf-16")}).fix("--review")
    assert (acme.project.root / "requirements.txt").read_bytes() == "acme \\\r\n >=1.10\r\n".encode("utf-16")


@pytest.mark.parametrize(
    ("keys", "floor", "grade"),
    [("", "1.5", "safe"), ("", "1.4", "review"), ('deprecated_in = "1.2"', "1.2", "safe"), ("", "?", "review")],
)
def test_a_rule_with_no_first_version_holds_as_far_back_as_its_pack_knows(acme, keys, floor, grade):
    assert acme.with_rule(keys, {"requirements.txt": f"acme>={floor}"}, header=RELEASES).finding()["fix"] == grade


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Pipfile", '[requires]\npython_version = "3.10"'),
        (".python-version", "3.10"),
        (".tool-versions", "nodejs 24.1.0\npython 3.10.4 # note"),
        ("pyproject.toml", '[tool.flit.metadata]\nrequires-python = ">=3.10"'),
        ("main.py", '# /// script\n# requires-python = ">=3.10"\n# ///\nimport acme\nacme.old()\n'),
    ],
)
def test_the_projects_python_counts_although_a_newer_one_is_installed(acme, name, text):
    files = {".venv/pyvenv.cfg": "version = 3.12.1", f"{SITE}/README": ""}
    assert acme.with_rule('needs = "3.11"', files, header='package = "python"').finding()["fix"] == "safe"
    assert acme.with_rule('needs = "3.11"', {name: text}, header='package = "python"').finding()["fix"] == "review"


@pytest.mark.parametrize(
    ("name", "text", "current", "grade"),
    [
        (".nvmrc", "v20.11.1\r\n", "20.11.1", "safe"),
        (".nvmrc", "lts/Hydrogen\n", "18", "review"),
        (".node-version", "20\n", "20", "safe"),
        (".tool-versions", "python 3.12.1\nnodejs 21.1.0\n", "21.1.0", "safe"),
        ("package.json", '{"volta": {"node": "20.1.0"}, "engines": {"node": ">=18"}}', "20.1.0", "review"),
        ("package.json", '{"engines": {"node": "^20 || ^21"}}', "<22.0.0", "safe"),
    ],
)
def test_nodes_versions(acme, name, text, current, grade):
    acme.with_rule('needs = "20.0.0"\nremoved_in = "23.0.0"', {name: text}, "typescript", 'package = "node"')
    acme.project.write("node_modules/node/package.json", '{"version": "24.0.0"}')
    found = acme.finding()
    assert (f"(you have {current})" in found["message"], found["fix"]) == (True, grade)
    assert acme.finding("--target", "node=24")["status"] == "removed"
