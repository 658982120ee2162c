"""`lastcall pack schema`."""

import json
from argparse import Namespace

import msgspec

from lastcall.packs.schema import PackFile, RuleFile
from lastcall.workspace.settings import Settings


def run(args: Namespace) -> int:
    shape = {"pack": PackFile, "rules": RuleFile, "settings": Settings}[args.kind]
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(shape)}
    print(json.dumps(schema, indent=2))
    return 0
