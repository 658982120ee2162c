"""A project's own pack, and code that it reports."""

from support.project import code

PACK = code("""
    format = 1
    name = "acme"
    language = "python"                # or "typescript", which covers JavaScript

    [[rule]]
    id = "fetch-user"
    symbol = "acme.client#fetch_user"  # module#Name.member
    rename = "acme.users#get_user"
    removed_after = 2027-03-31         # the last day it works
    fix = "safe"                       # default: review
    message = "Use get_user."

    [[rule.test]]
    before = "from acme.client import fetch_user\\nfetch_user(1)\\n"
    after = "from acme.users import get_user\\nget_user(1)\\n"

    [[rule.test]]
    clean = "def fetch_user(n): ...\\nfetch_user(1)\\n"
""")
PACK_FILE = ".lastcall/acme/pack.toml"
BEFORE = "from acme.client import fetch_user\nfetch_user(1)\n"
AFTER = "from acme.users import get_user\nget_user(1)\n"
