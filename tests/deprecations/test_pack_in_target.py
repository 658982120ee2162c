"""A pack's rule reaches an alias of its symbol only while the target keeps the two the same."""

from support import libraries

PACK = """
format = 1
name = "shop"
language = "python"
[[rule]]
id = "tally"
symbol = "shop#tally"
removed_in = "3.0"
message = "It counts differently."
"""
TALLY = "def tally(items): ...\n"


def test_a_copy_of_the_old_api_is_left_alone(project):
    libraries.install(project, {"__init__.py": TALLY, "v2.py": "from shop import tally\n"})
    project.write(".lastcall/shop/pack.toml", PACK)
    project.write("pyproject.toml", 'project = { name = "app", version = "0", dependencies = ["shop"] }')
    project.write("next/shop-3.0.dist-info/METADATA", "Name: shop\nVersion: 3.0\n")
    project.write("next/shop/__init__.py", TALLY)
    project.write("main.py", "import shop.v2\nshop.v2.tally([])\n")
    for old_api, expected in (("from shop import tally\n", ["shop/tally"]), (TALLY, [])):
        project.write("next/shop/v2.py", old_api)
        assert [each["rule"] for each in project.findings("main.py", "--target-environment", "next")] == expected
