"""Python imports this at start, since `lastcall record` puts its folder on PYTHONPATH. Any version must parse it."""

import os
import sys

if sys.version_info >= (3, 7) and os.environ.get("LASTCALL_RECORD"):
    __import__("lastcall_record_hook").install(os.environ["LASTCALL_RECORD"])

# The program gets the path and the sitecustomize that it would have had.
sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]  # noqa: PTH120
_this = sys.modules.pop(__name__)
try:
    __import__("sitecustomize")
except ImportError as error:
    sys.modules[__name__] = _this
    if "sitecustomize" not in str(error):
        raise
