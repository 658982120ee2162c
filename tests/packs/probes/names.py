"""Looks up symbols such as `module#Class.member`: true if one is there, false if not, null if that cannot be told."""

import functools
import importlib
import json
import sys
import warnings

from host import set_up_django


def exists(symbol):
    module, _, path = symbol.partition("#")
    try:
        found = importlib.import_module(module)
    except ModuleNotFoundError as error:
        return False if f"{module}.".startswith(f"{error.name}.") else None
    except Exception:
        # It needs a system library, such as GDAL.
        return None
    try:
        functools.reduce(getattr, path.split(".") if path else [], found)
    except AttributeError:
        return False
    return True


warnings.simplefilter("ignore")
set_up_django()
print(json.dumps({symbol: exists(symbol) for symbol in json.load(sys.stdin)}))
