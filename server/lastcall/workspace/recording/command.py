"""Runs a command so that each Python and Node process that it starts notes its warnings in a folder."""

import os
import shutil
import signal
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from lastcall.model import LastcallError

# They stay where they are installed, since a process may outlive the recording and start others.
HOOKS = Path(__file__).with_name("hooks")

# A terminal sends the first kind to the command too. The second kind is passed on.
_FROM_TERMINAL = ("SIGINT", "SIGQUIT")
_PASSED_ON = ("SIGTERM", "SIGHUP")
_KILLED_BY_SIGNAL = 128


def run_watched(command: Sequence[str], output: str, meanwhile: Callable[[], object]) -> int:
    """The exit status, as a shell gives it. The command keeps this process's input and output."""
    preload = str(HOOKS / "record-hook.cjs").replace("\\", "\\\\").replace('"', '\\"')
    environment = os.environ | {
        "LASTCALL_RECORD": output,
        "PYTHONPATH": os.pathsep.join(filter(None, [str(HOOKS), os.environ.get("PYTHONPATH")])),
        "NODE_OPTIONS": f'--require "{preload}" {os.environ.get("NODE_OPTIONS", "")}'.strip(),
    }
    # Windows finds `npm.cmd` only in this way.
    program = shutil.which(command[0]) if os.name == "nt" else None
    try:
        child = subprocess.Popen([program or command[0], *command[1:]], env=environment, close_fds=False)
    except OSError as error:
        raise LastcallError(f"{command[0]} cannot be run: {error.strerror}.") from None

    def on_signal(number: int, _: object) -> None:
        if signal.Signals(number).name in _PASSED_ON:
            child.send_signal(number)

    numbers = [getattr(signal, name) for name in _FROM_TERMINAL + _PASSED_ON if hasattr(signal, name)]
    usual = {number: signal.signal(number, on_signal) for number in numbers}
    try:
        meanwhile()
    finally:
        status = child.wait()
        for number, handler in usual.items():
            signal.signal(number, handler)
    return _KILLED_BY_SIGNAL - status if status < 0 else status
