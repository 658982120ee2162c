"""What a reading of libraries on another thread tells the server, and where it lets typing go first."""

import pytest

from lastcall.interruptions import run_giving_way
from lastcall.text import Edit, insertion
from lastcall.workspace.settings import Options
from lastcall.workspace.workspace import Workspace
from support.libraries import install

WARNS = "import warnings\ndef fetch(*_):\n    warnings.warn('Gone soon.', DeprecationWarning)\n"
MAIN = "import shop\nshop.fetch(1)\n"
ARGUMENT = MAIN.index("1")


class Typist:
    def __init__(self, path):
        self.path, self.workspace = path, Workspace(Options(uses_cache=False))
        self.type()

    def type(self, *edits):
        self.workspace.put(self.workspace.files.document(self.path).edited(edits))
        return [finding.rule.code for finding in self.workspace.analyse(self.path).findings]

    def reading(self):
        return self.workspace.background_job(self.path)


@pytest.fixture
def typist(project):
    install(project, WARNS)
    project.write("pyproject.toml", "")
    project.write("main.py", MAIN)
    return Typist(project.root / "main.py")


def test_a_reading_that_finds_what_is_shown_has_no_news(typist):
    assert typist.reading()()
    assert typist.type(insertion(0, "\n")) == ["shop/fetch"]
    assert not typist.reading()()


def test_a_finding_comes_back_after_an_edit_that_is_undone_during_a_reading(typist):
    typist.reading()()
    typist.type(insertion(len(MAIN), "\n"))
    running = typist.reading()
    assert typist.type(insertion(ARGUMENT, "2")) == []
    assert typist.type(Edit(ARGUMENT, ARGUMENT + 1, "")) == ["shop/fetch"]
    running()
    assert typist.type() == ["shop/fetch"]


def test_a_long_module_is_read_in_short_steps(project, typist):
    functions = 200
    install(project, WARNS + "".join(f"def plain{number}(): ...\n" for number in range(functions)))
    waits = []
    assert run_giving_way(typist.reading(), lambda: waits.append(None))
    assert len(waits) > functions
