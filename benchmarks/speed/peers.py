"""The commands under test, each set up as its own user would."""

import shutil
import sys
from pathlib import Path

BIN = Path(sys.executable).parent
LASTCALL = [BIN / "lastcall", "serve"]
RUFF = [BIN / "ruff", "server"]
TY = [BIN / "ty", "check", "--exit-zero"]
BARE = [sys.executable, Path(__file__).with_name("bare_server.py")]
MYPY = [BIN / "mypy", "--python-executable=.venv/bin/python", "--cache-dir=/dev/null", "--explicit-package-bases"]
MYPY += ["--enable-error-code=deprecated", "--check-untyped-defs", "cases"]


def ast_grep(command, folder):
    """With the few rules that a user would write from the two SDKs' migration guides."""
    (folder / "rules").mkdir(exist_ok=True)
    shutil.copy(Path(__file__).with_name("ast-grep-rules.yml"), folder / "rules")
    (folder / "sgconfig.yml").write_text("ruleDirs: [rules]\n")
    return [BIN / "ast-grep", command, "--config", folder / "sgconfig.yml"]
