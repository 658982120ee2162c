"""Runs programs, and writes for each its `result`, or the error or warning that stopped it."""

import json
import sys
import types
import warnings

given = json.load(sys.stdin)
warnings.simplefilter("error" if given["strict"] else "ignore")
outcomes = {}
for program in given["programs"]:
    module = sys.modules["example"] = types.ModuleType("example")
    try:
        exec(program, vars(module))
        outcomes[program] = json.dumps(module.result, sort_keys=True)
    except Exception as error:
        outcomes[program] = f"failed: {error!r}"
print(json.dumps(outcomes))
