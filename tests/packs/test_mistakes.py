"""A mistake in a rule is named when the pack loads."""

import pytest

HEADER = 'format = 1\nname = "acme"\nlanguage = "python"\n[[rule]]\nid = "old"\nmessage = "Old."\n'


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('symbol = "acme#nap"\ntemplate = "sleep($0)"', "`sleep` is not defined"),
        ('symbol = "acme#nap"\ntemplate = "nap($0"', "does not parse"),
        ('symbol = "acme#nap"\ntemplate = "nap($1)"', "The template fits no call"),
        ('symbol = "acme#nap"\narg = 0\nset_code = "Seconds($value)"', "`Seconds` is not defined"),
        ('symbol = "acme#nap"\narg = 0\nset_code = "$0"', "`$0` means nothing in set_code"),
        ('symbol = "acme#nap()"', "can never match"),
        ('symbol = "acme/time#nap"', "can never match"),
        ('symbol = "acme.*.time#nap"', "can never match"),
        ('module = "acme.time"\narg = "wait"', "can never match"),
        ('symbol = "acme#nap"\narg = "0"', "can never match"),
        ('symbol = "acme#nap"\narg = "wait"\nunless_key = "wait"', "can never match"),
        ('symbol = "acme#nap"\neach = true', "can never match"),
        ('symbol = "@client.nap"', 'No root is named "client"'),
        ('symbol = "acme#nap"\nrename = "acme.*#sleep"', "has a `*`"),
        ('symbol = "acme#nap"\nrename = "acme.time.sleep"', "Say where the module ends"),
        ('symbol = "acme#nap"\nrename = { nab = "sleep" }', 'Did you mean "nap"?'),
        ('symbol = "acme#nap"\nonly_before = "soon"', "is not a version"),
    ],
)
def test_the_mistake_is_named(project, keys, message):
    project.write("pack/pack.toml", HEADER + keys)
    outcome = project.run("pack", "test", "pack")
    assert outcome.status == 2
    assert message in outcome.err


def test_a_rename_under_a_pattern_stays_in_the_module_that_is_imported(project):
    project.write(".lastcall/acme/pack.toml", HEADER + 'symbol = "acme*#nap"\nrename = "sleep"')
    fixed = project.fixed("main.py", "from acme.time import nap\nnap(1)\n", "--review")
    assert fixed == "from acme.time import sleep\nsleep(1)\n"


def test_a_rule_about_a_missing_argument_leaves_the_import_alone(project):
    project.write(".lastcall/acme/pack.toml", HEADER + 'symbol = "acme#load"\nunless_key = "loader"')
    assert [found["line"] for found in project.check("main.py", "from acme import load\nload(text)\n")] == [2]
