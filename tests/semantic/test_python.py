"""Python imports lead where the interpreter and type checkers send them."""

from base64 import urlsafe_b64encode
from hashlib import sha256

import pytest

from lastcall.project.environment import Environment
from lastcall.project.facts import Unread
from lastcall.project.files import Files
from lastcall.syntax import open_document
from lastcall.text import Text

SITE = ".venv/lib/python3.12/site-packages"


def install(tree, distribution, *names, site=SITE):
    tree.write([f"{site}/{name}" for name in names])
    return tree.write({f"{site}/{distribution}.dist-info/RECORD": "".join(f"{name},,\r\n" for name in names)})


@pytest.mark.parametrize(
    ("importer", "specifier", "file", "settings"),
    [
        ("app/a.py", ".b", "app/b.py", ""),
        ("app/x/a.py", "..", "app/__init__.py", ""),
        ("tests/a.py", "app.b", "src/app/b.py", ""),
        ("a.py", "app.b", "app/b.pyi", ""),
        ("tests/a.py", "app", "lib/app.py", '[tool.setuptools.packages.find]\nwhere = ["lib"]'),
        ("tests/a.py", "app.b", "server/app/b.py", '[tool.hatch.build.targets.wheel]\npackages = ["server/app"]'),
        ("tests/a.py", "aid", "tools/aid.py", '[tool.pytest.ini_options]\npythonpath = "tools"'),
    ],
)
def test_the_projects_own_modules(tree, importer, specifier, file, settings):
    assert tree.write({file: "", "pyproject.toml": settings}).module(importer, specifier) == file


def test_a_library_is_not_hidden_by_a_namesake(tree):
    install(tree, "celery-5.0", "celery/__init__.py")
    install(tree, "redis-5.0", "redis/__init__.py")
    tree.write(["app/__init__.py", "app/celery.py", "redis/redis.conf", "scripts/celery.py"])
    assert tree.module("app/tasks.py", "celery") is Unread.PACKAGE
    assert tree.module("app/tasks.py", "redis") is Unread.PACKAGE
    assert tree.module("scripts/run.py", "celery") == "scripts/celery.py"


def test_a_stub_and_its_source_come_together(tree):
    install(tree, "Shop_Kit-2.0", "shop/__init__.py", "shop/__init__.pyi", "shop/cart.py", "shop/fast.cpython-312.so")
    install(tree, "types_shop-1.0", "shop-stubs/cart.pyi")
    cart = (f"{SITE}/shop-stubs/cart.pyi", f"{SITE}/shop/cart.py")
    assert tree.library("a.py", "shop") == (f"{SITE}/shop/__init__.pyi", f"{SITE}/shop/__init__.py")
    assert tree.library("a.py", "shop.cart") == tree.library(f"{SITE}/shop/__init__.py", ".cart") == cart
    assert tree.library(cart[0], ".") == tree.library("a.py", "shop")
    assert tree.library("a.py", "shop.fast") == (None, None)
    assert tree.library("a.py", "shop.gone") is tree.library(cart[1], "...x") is tree.library("a.py", "os") is None
    assert [tree.owner(name) for name in cart] == [("types-shop", "1.0", SITE), ("shop-kit", "2.0", SITE)]


def test_a_namespace_package_has_several_owners(tree):
    install(tree, "cloud_a-1.0", "cloud/a/__init__.py")
    install(tree, "cloud_b-2.0", "cloud/b.py")
    assert tree.library("a.py", "cloud") == (None, None)
    assert tree.owner(tree.library("a.py", "cloud.a")[1])[0] == "cloud-a"
    assert tree.owner(tree.library("a.py", "cloud.b")[1])[0] == "cloud-b"


@pytest.mark.parametrize(
    ("link", "text"),
    [
        ("shop.pth", "# note\nimport os; raise SystemExit\n{root}/libs/shop\n"),
        (
            "__editable___shop_1_0_finder.py",
            "raise SystemExit\nMAPPING: dict[str, str] = {{'shop': '{root}/libs/shop/shop'}}\n",
        ),
    ],
)
def test_an_editable_install(tree, link, text):
    install(tree, "shop-1.0", link).write({f"{SITE}/{link}": text.format(root=tree.root), "libs/shop/shop/cart.py": ""})
    tree.write(["libs/shop/shop/__init__.py"])
    assert tree.library("libs/shop/shop/__init__.py", ".cart") == (None, "libs/shop/shop/cart.py")
    assert tree.owner("libs/shop/shop/cart.py") == ("shop", "1.0", "libs/shop")
    assert tree.module("app/a.py", "shop.cart") == "libs/shop/shop/cart.py"


def test_the_order_of_environments(tree, monkeypatch):
    def location(chosen=None):
        return tree.shown(Environment(Files(), chosen and tree.root / chosen).location(tree.root / "app", "python"))

    assert location() is None
    assert "no Python environment" in tree.environment.missing(tree.root, "python")
    for name, variable in [("venv", None), ("conda", "CONDA_PREFIX"), ("active", "VIRTUAL_ENV"), (".venv", None)]:
        install(tree, "shop-1.0", "shop.py", site=f"{name}/lib/python3.12/site-packages")
        if variable:
            monkeypatch.setenv(variable, str(tree.root / name))
        assert location() == name
    install(tree, "shop-1.0", "shop.py", site="windows/Lib/site-packages")
    assert location("conda") == location("conda/bin/python3.12") == "conda"
    assert location("windows/Scripts/python.exe") == "windows"
    assert location("windows/Lib/site-packages") == "windows/Lib/site-packages"
    assert location("node_modules") == ".venv"


def test_a_virtual_environment_may_include_the_systems_packages(tree):
    install(tree, "shop-1.0", "shop.py", site="usr/lib/python3/dist-packages")
    install(tree, "shop-0.1", "shop.py", site="usr/local/lib/python3.9/dist-packages")
    install(tree, "other-0.1", "other.py", site="usr/local/lib/python3.12/dist-packages")
    tree.write(
        {".venv/pyvenv.cfg": f"home = {tree.root}/usr/bin\ninclude-system-site-packages = true\nversion = 3.12.1\n"}
    )
    assert tree.library("a.py", "shop") == (None, "usr/lib/python3/dist-packages/shop.py")


def test_an_install_and_an_upgrade_are_noticed(tree):
    assert tree.library("a.py", "shop") is None
    install(tree, "shop-1.0", "shop.py").refresh()
    assert tree.owner(tree.library("a.py", "shop")[1])[:2] == ("shop", "1.0")
    (tree.root / SITE / "shop-1.0.dist-info").rename(tree.root / SITE / "shop-2.0.dist-info")
    tree.refresh()
    assert tree.owner(f"{SITE}/shop.py")[:2] == ("shop", "2.0")


@pytest.mark.parametrize("prefix", [".conda", ".pixi/envs/default"])
def test_a_conda_environment_in_the_project(tree, prefix):
    tree.write([f"{prefix}/lib/python3.12/site-packages/acme.py", f"{prefix}/conda-meta/python-3.12.4-h1_0.json"])
    assert tree.environment.python(tree.root / "src").version == "3.12.4"


@pytest.mark.parametrize(
    ("marker", "variable", "hashed", "ending"),
    [("poetry.lock", "POETRY_VIRTUALENVS_PATH", "", "-py3.12"), ("Pipfile", "WORKON_HOME", "Pipfile", "")],
)
def test_an_environment_that_a_tool_keeps_elsewhere(tree, monkeypatch, marker, variable, hashed, ending):
    monkeypatch.setenv(variable, str(tree.root / "store"))
    digest = urlsafe_b64encode(sha256(bytes(tree.root / "app" / hashed)).digest()).decode()[:8]
    names = [
        "app-AAAAAAAA-py3.12",
        f"app-{digest}{ending}",
        f"app-{digest}{ending or '-py3.12'}".replace("3.12", "3.10"),
    ]
    tree.write([f"app/{marker}", *(f"store/{name}/pyvenv.cfg" for name in names)])
    tree.write({"store/envs.toml": f'["app-{digest}"]\nminor = "3.12"'})
    assert tree.environment.location(tree.root / "app/src", "python").name == names[1]


def test_an_unsaved_file_is_a_module_while_it_is_open(tree):
    tree.write(["main.py"])
    path = tree.root / "new.py"
    assert tree.module("main.py", "new") is Unread.PACKAGE
    tree.environment.files.buffers[path] = open_document(path, Text.of(""))
    tree.environment.note_change(path)
    assert tree.module("main.py", "new") == "new.py"


def test_the_members_of_a_uv_workspace_need_not_be_installed(tree):
    tree.write(["libs/core/src/core/__init__.py", "libs/core/redis.py", "apps/web/main.py"])
    tree.write({"pyproject.toml": '[tool.uv.workspace]\nmembers = ["libs/*", "apps/*"]'})
    assert tree.module("apps/web/main.py", "core") == "libs/core/src/core/__init__.py"
    assert tree.module("apps/web/main.py", "redis") is Unread.PACKAGE
