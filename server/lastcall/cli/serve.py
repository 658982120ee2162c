"""`lastcall serve`."""

from argparse import Namespace

from lastcall.engine.hosts import is_version
from lastcall.lsp.server import serve
from lastcall.model import LastcallError
from lastcall.workspace.settings import Options, Settings


def run(args: Namespace) -> int:
    for _, version in args.host:
        if not is_version(version):
            raise LastcallError(f'--host: "{version}" is not a version such as "2026.10.10".')
    settings = Settings(host=dict(args.host), target=dict(args.target))
    return serve(Options(settings, fixed_day=args.today, environment=args.environment, uses_cache=not args.no_cache))
