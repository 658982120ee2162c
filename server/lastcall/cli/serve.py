"""`lastcall serve`."""

from argparse import Namespace

from lastcall.cli.options import options_of
from lastcall.lsp.server import serve
from lastcall.model import LastcallError
from lastcall.versions import is_version
from lastcall.workspace.settings import Settings


def run(args: Namespace) -> int:
    for flag in ("host", "target"):
        for _, version in getattr(args, flag):
            if not is_version(version):
                raise LastcallError(f'--{flag}: "{version}" is not a version such as "2026.10.10".')
    settings = Settings(host=dict(args.host), target=dict(args.target))
    return serve(options_of(args, settings))
