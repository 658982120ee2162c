"""A Python module that moves, in each way that code can reach it."""

import subprocess
import sys

import pytest

PACK = """
format = 1
name = "acme"
language = "python"

[[rule]]
id = "moved"
module = "acme.utils"
rename = "{new}"
stand_in = "acme-compat"
fix = "safe"
message = "Import from {new}."
"""
PROGRAMS = [
    "import acme.utils\nprint(acme.utils.slug(), acme.VERSION)\n",
    "import acme.utils, acme.utils.text\nprint(acme.utils.slug(), acme.utils.text.title())\n",
    "import acme.utils.text as t\nprint(t.title())\n",
    "import acme\nprint(acme.utils.slug())\n",
    "import acme as a\nprint(a.utils.slug(), a.VERSION)\n",
    "from acme import VERSION, utils\nprint(utils.slug(), VERSION)\n",
    "from acme import utils as u\nprint(u.slug())\n",
    "from acme.utils import text\nprint(text.title())\n",
    "from acme.utils.text import *\nprint(title())\n",
    "def run():\n    import acme.utils\n    return acme.utils.slug()\nprint(run())\n",
]


def write_package(project, module):
    folder = module.replace(".", "/")
    project.write(f"{folder}/__init__.py", "def slug(): return 'slug'\n")
    project.write(f"{folder}/text.py", "def title(): return 'title'\n")


def output(project):
    done = subprocess.run([sys.executable, "-BS", "main.py"], cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 0, project.read("main.py") + done.stderr
    return done.stdout


def move(project, new, fixed_file):
    """Fixes one file, then takes the old module away. The program must print what it printed before."""
    project.write(".lastcall/acme/pack.toml", PACK.format(new=new))
    project.write("acme/__init__.py", "from . import utils\nVERSION = 1\n")
    write_package(project, "acme.utils")
    write_package(project, new)
    before = output(project)
    assert project.findings(fixed_file)
    project.run("fix", fixed_file)
    assert project.findings(fixed_file) == []
    (project.root / "acme/utils").rename(project.root / "gone")
    project.write("acme/__init__.py", "VERSION = 1\n")
    assert output(project) == before


@pytest.mark.parametrize("new", ["acme.helpers", "toolbox"])
@pytest.mark.parametrize("program", PROGRAMS)
def test_a_program_runs_without_the_old_module(project, new, program):
    project.write("main.py", program)
    move(project, new, "main.py")


def test_a_folder_of_the_same_name_is_not_the_package(project):
    project.write(".lastcall/acme/pack.toml", PACK.format(new="acme.helpers"))
    for name in ("app/__init__.py", "app/acme/__init__.py", "app/acme/utils.py"):
        project.write(name, "")
    assert project.check("app/acme/cli.py", "from .utils import slug\nimport acme.utilities\n") == []


def test_a_package_that_stands_in_silences_the_rule(project):
    project.write(".lastcall/acme/pack.toml", PACK.format(new="acme.helpers"))
    project.write("requirements.txt", "Acme_Compat\n")
    assert project.check("main.py", "import acme.utils\nfrom acme import utils\n") == []
