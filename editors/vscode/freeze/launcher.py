"""The program that PyInstaller builds: `lastcall`, which also stands in for Python when the server starts a child."""

import runpy
import sys

module = "lastcall"
if sys.argv[1:3] == ["-P", "-m"] and sys.argv[3].startswith("lastcall."):
    module = sys.argv[3]
    del sys.argv[1:4]
runpy.run_module(module, run_name="__main__", alter_sys=True)
