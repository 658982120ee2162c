"""`pack test` holds a pack against the library that is installed."""

import pytest

SITE = ".venv/lib/python3.12/site-packages"
LIBRARY = """
    from elsewhere import Base
    from .users import get_user
    def fetch_user(id, wait=0): ...
    def open_client() -> "Client": ...
    class Client:
        def shutdown(self): ...
        def close(self, *, force): ...
    class Plugin(Base): ...
"""


def pack_test(project, keys, before=None, after=None, language="python"):
    example = f"test = [{{ before = '{before}', after = '{after}' }}]" if before else ""
    header = f'format = 1\nname = "acme"\nlanguage = "{language}"\n[roots.client]\norigin = "acme#open_client()"\n'
    project.write(".lastcall/acme/pack.toml", f'{header}[[rule]]\nid = "old"\nmessage = "Old."\n{keys}\n{example}\n')
    return project.run("pack", "test", ".lastcall/acme")


@pytest.fixture
def installed(project):
    project.write(f"{SITE}/acme-2.0.dist-info/RECORD", "acme/__init__.py,,\n")
    project.write(f"{SITE}/acme/__init__.py", LIBRARY)
    project.write(f"{SITE}/acme/users.py", "def get_user(id, *, timeout=0): ...\n")
    project.write(f"{SITE}/acme/lazy.py", "def __getattr__(name): ...\n")
    return project


@pytest.mark.parametrize(
    ("keys", "fault"),
    [
        ('symbol = "acme#fetch_usr"', "The old name `acme#fetch_usr`"),
        ('symbol = "acme#Clint.shutdown"', "The old name `acme#Clint.shutdown`"),
        ('symbol = "@client.shutdwn"', "The old name `@client.shutdwn`"),
        ('module = "acme.user"', "The old name `acme.user`"),
        ('symbol = "acme#gone"\nremoved_in = "3.0"', "The old name `acme#gone`"),
        ('symbol = "acme#fetch_user"\nrename = "acme.users#get"', "The new name `acme.users#get`"),
        ('symbol = "acme#fetch_user"\ntemplate = "load($0)"\nimports = "acme.io#load"', "The new name `acme.io#load`"),
    ],
)
def test_a_missing_name_is_a_fault(installed, keys, fault):
    outcome = pack_test(installed, keys)
    assert outcome.status == 1
    assert f"fault: acme/old\n  {fault} is not there.\nAgainst the installed acme 2.0: 1 fault." in outcome.out


@pytest.mark.parametrize(
    "keys",
    [
        'symbol = "acme#fetch_user"\nrename = "get_user"',
        'symbol = "acme#gone"\nremoved_in = "2.0"',
        'symbol = "acme#fetch_user"\nrename = "later"\nneeds = "2.1"',
        'symbol = "acme#fetch_user"\nrename = "other#get_user"',
        'symbol = ["acme.lazy#anything", "acme#Plugin.inherited"]',
    ],
)
def test_what_is_there_or_cannot_be_told_is_no_fault(installed, keys):
    outcome = pack_test(installed, keys)
    assert (outcome.status, outcome.out.splitlines()[-1]) == (0, "Against the installed acme 2.0: 0 faults.")


@pytest.mark.parametrize(
    ("symbol", "new", "call", "is_taken"),
    [
        ("acme#fetch_user", "get_user", "acme.fetch_user(1)", True),
        ("acme#fetch_user", "get_user", "acme.fetch_user(1, 2)", False),
        ("acme#fetch_user", "get_user", "acme.fetch_user(1, wait=2)", False),
        ("@client.shutdown", "close", "acme.open_client().shutdown()", False),
    ],
)
def test_the_new_function_must_take_the_fixed_call(installed, symbol, new, call, is_taken):
    before = f"import acme; {call}"
    after = before.replace("fetch_user", new).replace("shutdown", new)
    outcome = pack_test(installed, f'symbol = "{symbol}"\nrename = "{new}"', before, after)
    assert "1 passed" in outcome.out
    assert (outcome.status, f"`{new}` does not take" in outcome.out) == (int(not is_taken), not is_taken)


def test_an_npm_package_is_read_from_its_declarations(project):
    project.write("node_modules/acme/package.json", '{"name": "acme", "version": "2.0.0", "types": "index.d.ts"}')
    project.write("node_modules/acme/index.d.ts", "export function get(id: string, options: object): void;\n")
    before = 'import * as acme from "acme"; acme.fetch("a");'
    keys = 'symbol = "acme#fetch"\nrename = "get"'
    outcome = pack_test(project, keys, before, before.replace("fetch", "get"), "typescript")
    assert "The old name `acme#fetch`" in outcome.out
    assert '`get` does not take the arguments of `acme.get("a")`' in outcome.out
