"""`lastcall check`."""

import sys
from argparse import Namespace

from lastcall.cli import formats
from lastcall.cli.run import Run
from lastcall.report.records import is_failing


def run(args: Namespace) -> int:
    job = Run(args)
    reports = job.check(job.paths)
    records = [found for report in reports for found in report.records]
    if args.format == "text":
        from lastcall.cli.terminal import print_findings

        print_findings(records, [detail for report in reports for detail in report.details], len(job.paths))
    elif args.format == "sarif":
        sys.stdout.write(formats.sarif(records, job.rules))
    else:
        sys.stdout.write(formats.github(records) if args.format == "github" else formats.json_report(records))
    failed = any(is_failing(found, job.today, args.fail_within) for found in records)
    return job.finish(int(failed and not args.exit_zero))
