"""Imports that were sorted stay sorted."""

import subprocess
import sys
from pathlib import Path

import pytest

from fixes.libraries import fix
from support.project import code

BLOCKS = [
    "import os\nfrom time import sleep\n\nimport requests\n\nfrom . import own\n\nsleep(os, requests, own)\n",
    "from time import sleep, time\n\nfrom . import own\n\nsleep(time, own)\n",
    "from time import sleep\n\nfrom acme import lookup\nfrom zoo import a\n\nsleep(lookup, a)\n",
    "from acme import grab, lookup, shout\nfrom acme.net import get\n\ngrab(lookup, shout, get)\n",
    "from acme import grab, lookup\n\n__all__ = ['grab', 'lookup']\n",
    "from acme.net import get\n\n# Why.\nfrom acme.utils import slug\nfrom zoo import a\n\nget(slug, a)\n",
    "from acme import (\n    Thing,\n    grab,\n    lookup,\n)\n\ngrab(Thing, lookup)\n",
    f"from acme import {'a' * 30}, {'b' * 34}, nap\n\nnap({'a' * 30}), nap, {'b' * 34}\n",
    "def f():\n    import os\n    from time import sleep\n\n    sleep(os)\n",
]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_ruff_still_passes(acme, newline):
    files = {f"app{number}.py": block.replace("\n", newline).encode() for number, block in enumerate(BLOCKS)}
    command = [Path(sys.executable).with_name("ruff"), "check", "--isolated", "--no-cache", "--select=I,F821", *files]
    for name, content in files.items():
        acme.write(name, content)
    assert subprocess.run(command, capture_output=True).returncode == 0
    assert all(after.encode() != files[name] for name, after in fix(acme, files).items())
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("[tool.isort]\nforce_single_line = true", "from acme import doze\nfrom acme import lookup\n"),
        ("[tool.ruff]\nline-length = 25", "from acme import (\n    doze,\n    lookup,\n)\n"),
    ],
)
def test_the_projects_settings_count(acme, settings, expected):
    acme.write("pyproject.toml", settings)
    program = "from time import sleep\n\nfrom acme import lookup\n\nsleep(lookup)\n"
    assert fix(acme, {"app.py": program})["app.py"] == f"{expected}\ndoze(lookup)\n"


def test_names_may_be_in_the_alphabets_order_whatever_their_case(acme):
    acme.write("ruff.toml", "lint.isort.order-by-type = false")
    after = fix(acme, {"app.py": "from acme import grab, Thing\n\ngrab(Thing)\n"})
    assert after["app.py"] == "from acme import take, Thing\n\ntake(Thing)\n"


def test_in_an_unsorted_block_a_new_line_goes_to_its_group_and_the_rest_stay(acme):
    program = """
        import sys
        from time import sleep
        import os

        import zoo
        import requests
        sleep(1)
        """
    expected = "import sys\nimport os\n\nimport zoo\nimport requests\nfrom acme import doze\ndoze(1)\n"
    assert fix(acme, {"app.py": code(program)})["app.py"] == expected
