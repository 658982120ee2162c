"""A project's notices about its own code come apart and last, wherever findings are grouped."""

import pytest

from support import shop

OWN = "import warnings\ndef old():\n    warnings.warn('old goes after 2020-01-01.', DeprecationWarning)\nold()\n"


@pytest.mark.parametrize("command", ["timeline", "timeline --format markdown", "check --format markdown"])
def test_they_follow_a_librarys(project, command):
    shop.write(project).write("aaa.py", OWN)
    out = project.run(*command.split()).out
    assert 0 < out.index("shop 3") < out.index("Own notices")
