"""Draws the README's picture from a real run. Run it from the top of the repository, with the Python in `.venv`."""

import io
import os
import re
import subprocess
import sys
from pathlib import Path

from rich.console import Console
from rich.text import Text

WIDTH = 96
ARGUMENTS = ["check", "examples/library-invoices"]

command = [sys.executable, "-m", "lastcall", *ARGUMENTS, "--format", "grouped", "--today", "2026-12-25"]
environment = {**os.environ, "COLUMNS": str(WIDTH), "FORCE_COLOR": "1", "TERM": "xterm"}
output = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8").stdout
console = Console(record=True, width=WIDTH, file=io.StringIO())
console.print(Text(f"$ lastcall {' '.join(ARGUMENTS)}", "bold"), Text.from_ansi(output.rstrip()), sep="\n")
# rich would load a font from the web.
picture = re.sub(r"@font-face \{.*?\}\s*", "", console.export_svg(title="", unique_id="check"), flags=re.DOTALL)
Path(__file__).with_suffix(".svg").write_text(picture, "utf-8")
