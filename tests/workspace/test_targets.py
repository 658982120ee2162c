"""Which files an import means once a target stands in the place of what is installed."""

import json

import pytest

from lastcall.project.environment import Environment
from lastcall.project.files import Files
from lastcall.workspace.settings import Options, Settings
from lastcall.workspace.targets import Targets

SITE = "app/.venv/lib/python3.11/site-packages"


@pytest.fixture
def write(tmp_path):
    def write(path, text=""):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)

    write("app/.git/HEAD")
    return write


def distribution(write, site, name, version, *modules, requires=()):
    headers = "".join(f"Requires-Dist: {each}\n" for each in requires)
    write(f"{site}/{name}-{version}.dist-info/METADATA", f"Name: {name}\nVersion: {version}\n{headers}")
    write(f"{site}/{name}-{version}.dist-info/RECORD", "".join(f"{each},,\n" for each in modules))
    for module in modules:
        write(f"{site}/{module}")


def npm_package(write, folder, name, version, *names, **manifest):
    write(f"{folder}/node_modules/{name}/package.json", json.dumps({"name": name, "version": version, **manifest}))
    for each in names or ["index.d.ts"]:
        write(f"{folder}/node_modules/{name}/{each}")


def finder(root, language, **options):
    """Returns a function from a specifier to the file that it means in the target."""
    chosen = Options(releases_folder=root / "store", **options)
    target = Targets(Environment(Files()), chosen).of(root / "app", language)

    def find(specifier, importer="app/main.ts"):
        found = target.environment.library(root / importer, specifier, language, root / "app")
        return found.path.relative_to(root).as_posix() if found else None

    return find


def test_nothing_of_a_replaced_distribution_shows_through(tmp_path, write):
    distribution(write, SITE, "shop", "2.0", "shop/__init__.py", "shop/old.py", "shop_extras.py", "ns/gone/__init__.py")
    distribution(write, SITE, "types_shop", "2.0", "shop-stubs/__init__.pyi")
    distribution(write, SITE, "other", "1.0", "other.py", "ns/other/__init__.py")
    distribution(write, "next", "shop", "3.0", "shop/__init__.py", "ns/new/__init__.py")
    distribution(write, "next", "other", "1.0", "other.py")
    find = finder(tmp_path, "python", target_environment=tmp_path / "next")
    assert find("shop") == "next/shop/__init__.py"
    assert find("ns.new") == "next/ns/new/__init__.py"
    assert [find(name) for name in ("shop.old", "shop_extras", "ns.gone")] == [None, None, None]
    assert [find("other"), find("ns.other")] == [f"{SITE}/other.py", f"{SITE}/ns/other/__init__.py"]


def test_a_release_brings_the_dependencies_that_the_installed_ones_do_not_satisfy(tmp_path, write):
    for name in ("shop", "core", "fine", "lost"):
        distribution(write, SITE, name, "2.0", f"{name}.py")
    requires = ["core>=3", "fine>=1", "lost>=3", "fine>=9; extra == 'all'"]
    distribution(write, "store/python/shop/3.0.0/site-packages", "shop", "3.0.0", "shop.py", requires=requires)
    distribution(write, "store/python/core/3.1/site-packages", "core", "3.1", "core.py")
    find = finder(tmp_path, "python", settings=Settings(target={"Shop": "3.0"}))
    assert find("shop") == "store/python/shop/3.0.0/site-packages/shop.py"
    assert find("core") == "store/python/core/3.1/site-packages/core.py"
    assert (find("fine"), find("lost")) == (f"{SITE}/fine.py", None)


def test_what_an_npm_release_brings_leaves_the_projects_own_copy_alone(tmp_path, write):
    write("app/package.json", '{"dependencies": {"core": "2"}}')
    for name in ("kit", "core", "peer"):
        npm_package(write, "app", name, "2.0.0")
    npm_package(write, "app", "@types/kit", "2.0.0", "index.d.ts", "deep.d.ts")
    npm_package(write, "store/typescript/kit/3.0.0", "kit", "3.0.0", dependencies={"core": "^3"})
    npm_package(write, "store/typescript/core/3.2.0", "core", "3.2.0")
    find = finder(tmp_path, "typescript", settings=Settings(target={"kit": "3"}))
    inside = find("kit")
    assert inside == "store/typescript/kit/3.0.0/node_modules/kit/index.d.ts"
    assert find("kit/deep") is None
    assert find("core") == "app/node_modules/core/index.d.ts"
    assert find("core", inside) == "store/typescript/core/3.2.0/node_modules/core/index.d.ts"
    assert find("peer", inside) == "app/node_modules/peer/index.d.ts"


def test_a_target_that_is_installed_or_not_on_disk_gives_no_second_environment(tmp_path, write):
    distribution(write, SITE, "shop", "2.0", "shop.py")
    distribution(write, SITE, "till", "1.0", "till.py")
    write("app/lastcall.toml", 'target = { shop = "2.0.0", till = "2.0" }')
    targets = Targets(Environment(Files()), Options(releases_folder=tmp_path / "store"))
    assert targets.of(tmp_path / "app", "python") is None
    assert targets.unread(tmp_path / "app", "python") == {"till": "2.0"}
