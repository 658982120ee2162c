"""A recorded warning appears in an editor that is already open, and goes when its statement changes."""

import sys

from support.editor import codes

CODE = "class Odd:\n    def __int__(self): return True\nnumber = int(Odd())\n"


async def test_a_run_adds_a_finding_to_an_open_document(project, editor):
    project.write("main.py", CODE)
    editor.open("main.py")
    assert not await editor.diagnostics("main.py")
    assert project.run("record", "--", sys.executable, "main.py").status == 0
    editor.report_change(".lastcall/record.json")
    found = await editor.diagnostics("main.py", until=bool)
    assert codes(found) == ["python/int"]
    assert "seen in a run" in found[0].message
    editor.replace("main.py", "int(Odd())", "int(1)")
    assert not await editor.diagnostics("main.py", until=lambda found: not found)
