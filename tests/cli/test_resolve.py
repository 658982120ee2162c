"""`lastcall resolve` and `check --verbose` say why a use has a finding, or none."""

from support import shop


def test_a_member_of_a_library_is_found_through_another_file(project):
    out = shop.write(project).run("resolve", "main.py:2:20").out
    assert "route: carts#open_cart().count" in out
    assert f"installed: found at {shop.SITE}/shop/__init__.py:4" in out
    assert f"finding: {shop.RULE}: " in out


def test_absent_and_unknown_are_told_apart(project):
    shop.write(project).write("main.py", "import shop, unseen\nshop.Cart().weight\nunseen.thing\n")
    assert "installed: absent" in project.run("resolve", "main.py:2:13").out
    assert "installed: unknown: a module is not installed" in project.run("resolve", "main.py:3:8").out


def test_a_packs_route_names_its_rule(project):
    project.write("main.py", "from datetime import datetime\nprint('终', datetime.utcnow())\n")
    assert "pack python: datetime#datetime.utcnow (proven): python/" in project.run("resolve", "main.py:2:21").out


def test_a_place_with_no_name_is_refused(project):
    project.write("main.py", "print(1)\n")
    for place, cause in (("main.py:1:7", "No name"), ("main.py", "FILE:LINE:COLUMN"), ("lost.py:1:1", "No such file")):
        outcome = project.run("resolve", place)
        assert outcome.status == 2 and cause in outcome.err


def test_verbose_counts_where_the_analysis_gave_up(project):
    aliases = "".join(f"a{number + 1} = a{number}\n" for number in range(100))
    project.write("main.py", f"from datetime import datetime as a0\n{aliases}a100.utcnow()\n")
    assert "a value takes too many steps to trace" in project.run("check", "--verbose").err
