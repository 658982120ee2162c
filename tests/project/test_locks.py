"""Lock files, as the real tools write them.

Each folder in locks/ is named for the tool that locked the manifests below. Only the hosts in its URLs were changed.
"""

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lastcall.model import LastcallError
from lastcall.project.environment import Environment
from lastcall.project.environment.locks import read_lock
from lastcall.project.files import Files

LOCKS = {path.parent.name: path for path in sorted(Path(__file__).with_name("locks").glob("*/*"))}
PYTHON_TOOLS = ["pip", "pipenv", "poetry", "uv", "uv-compile"]
NPM_TOOLS = [tool for tool in LOCKS if tool not in PYTHON_TOOLS]
SAVED = {"as written": lambda data: data, "on Windows": lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")}

PYPROJECT = '[project]\ndependencies = ["Typing_Extensions>=4,<4.10"]\n'
ROOT = {"is-number": "^6.0.0", "@types/ms": "<=0.7.34", "react": "18.2.0", "use-sync-external-store": "<=1.2.0"}
MEMBER = {"is-number": "^7.0.0"}


def locked(project, folder, name, language):
    environment = Environment(Files())
    found = environment.dependencies.locked(project.root / folder, name, language)
    assert environment.warnings == []
    return found


def write_workspace(project):
    project.write("package.json", json.dumps({"workspaces": ["packages/*"], "dependencies": ROOT}))
    project.write("packages/web/package.json", json.dumps({"name": "web", "dependencies": MEMBER}))


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("tool", PYTHON_TOOLS)
def test_python(project, tool, saved):
    project.write("pyproject.toml", PYPROJECT)
    project.write(LOCKS[tool].name, SAVED[saved](LOCKS[tool].read_bytes()))
    assert locked(project, "src", "typing.extensions", "python") == ["4.9.0"]
    assert locked(project, "src", "other", "python") == []


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("tool", NPM_TOOLS)
def test_npm(project, tool, saved):
    write_workspace(project)
    project.write(LOCKS[tool].name, SAVED[saved](LOCKS[tool].read_bytes()))
    found = [locked(project, "src", name, "typescript") for name in [*ROOT, "other"]]
    assert found == [["6.0.0"], ["0.7.34"], ["18.2.0"], ["1.2.0"], []]


@pytest.mark.parametrize("tool", [tool for tool in NPM_TOOLS if tool != "npm-6"])
def test_a_workspace_member_has_its_own_version(project, tool):
    write_workspace(project)
    shutil.copy(LOCKS[tool], project.root)
    assert locked(project, "packages/web/src", "is-number", "typescript") == ["7.0.0"]
    assert locked(project, "packages/web/src", "react", "typescript") == ["18.2.0"]


@pytest.mark.parametrize("tool", [tool for tool in LOCKS if tool != "uv-compile"])
@pytest.mark.parametrize("damage", [b"<<<<<<< HEAD\n%b", b"]oops\n%b", b"\xff%b"])
def test_a_damaged_lock_file_is_named(project, tool, damage):
    path = project.write(LOCKS[tool].name, damage % LOCKS[tool].read_bytes())
    environment = Environment(Files())
    assert (
        environment.dependencies.locked(project.root, "react", "python" if tool in PYTHON_TOOLS else "typescript") == []
    )
    assert [warning.path for warning in environment.warnings] == [path]


NOISE = st.lists(st.sampled_from([*"[]{}:,=\"'@\n -&*!\0é", "null", "1", "version", "packages", "\n---\n"]), max_size=4)


@given(st.sampled_from(sorted(set(LOCKS) - {"uv-compile"})), st.data())
def test_any_edit_leaves_a_lock_file_or_a_message(tool, data):
    text = LOCKS[tool].read_text()
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(text)))
        text = text[:start] + "".join(data.draw(NOISE)) + text[start + data.draw(st.integers(0, 60)) :]
    try:
        entries = [entry for found in read_lock(LOCKS[tool].name, text).values() for entry in found]
    except LastcallError as error:
        assert len(str(error).splitlines()) == 1
    else:
        assert all(isinstance(field, str) for entry in entries for field in entry[:3])


@given(
    st.recursive(
        st.none() | st.booleans() | st.just("1.0.0"),
        lambda inner: (
            st.lists(inner, max_size=2)
            | st.dictionaries(
                st.sampled_from(
                    [
                        "packages",
                        "dependencies",
                        "default",
                        "importers",
                        "lockfileVersion",
                        "node_modules/a",
                        "version",
                        "link",
                        "resolved",
                        ".",
                    ]
                ),
                inner,
                max_size=4,
            )
        ),
    )
)
def test_any_shape_of_data_is_read_or_refused(data):
    for name in ("package-lock.json", "Pipfile.lock", "bun.lock", "pnpm-lock.yaml"):
        try:
            assert all(entry.version for found in read_lock(name, json.dumps(data)).values() for entry in found)
        except LastcallError as error:
            assert str(error).endswith(".")
