"""A file pays only for the rules that it can reach."""

import pytest

from lastcall.deprecations import code_matches

RULE = """
[[rule]]
id = "r{0}"
symbol = "far{0}#Thing{0}.get"
message = "Gone."
test = [{{ before = "x" }}, {{ clean = "y" }}]
"""


@pytest.fixture
def traced(project, monkeypatch):
    """The names that were traced for a pack of many rules on `get`."""
    rules = "".join(map(RULE.format, range(50)))
    project.write(".lastcall/far/pack.toml", f'format = 1\nname = "far"\nlanguage = "python"\n{rules}')
    names, candidates_at = [], code_matches.candidates_at

    def recording(context, reference):
        if context.pack.name == "far":
            names.append(reference.name)
        return candidates_at(context, reference)

    monkeypatch.setattr(code_matches, "candidates_at", recording)
    return names


def test_a_common_name_is_not_traced_without_its_module(project, traced):
    assert project.check("main.py", "import near\nnear.Thing7().get()\n") == []
    assert traced == []


def test_the_way_to_a_rule_may_be_written_in_other_files(project, traced):
    project.write("things.py", "from far7 import Thing7\nthing = Thing7()\n")
    project.write("middle.py", "from things import thing as shared\n")
    [found] = project.check("main.py", "from middle import shared\nshared.get()\n")
    assert (found["rule"], found["evidence"], traced) == ("far/r7", "proven", ["get"])


def test_a_gate_loses_no_proven_finding(project):
    gated = RULE.format(1).replace("message", 'when_file_has = "absent"\nmessage')
    project.write(".lastcall/far/pack.toml", f'format = 1\nname = "far"\nlanguage = "python"\n{gated}')
    assert len(project.check("main.py", "from far1 import Thing1\nThing1().get()\n")) == 1
