"""`lastcall check`."""

import sys
from argparse import Namespace

from lastcall.cli import formats
from lastcall.cli.run import Run
from lastcall.report.records import Record, is_failing


def run(args: Namespace) -> int:
    job = Run(args)
    records: list[Record] = []
    lines: list[str] = []
    for analysis in job.analyses():
        found = job.records(analysis)
        records += found
        text = analysis.document.text
        lines += [text[text.line_span(each.line - 1)] for each in found] if args.format == "text" else []
    if args.format == "text":
        from lastcall.cli.terminal import print_findings

        print_findings(records, lines, len(job.paths))
    elif args.format == "sarif":
        sys.stdout.write(formats.sarif(records, job.rules))
    else:
        sys.stdout.write(formats.github(records) if args.format == "github" else formats.json_report(records))
    failed = any(is_failing(found, job.today, args.fail_within) for found in records)
    return job.finish(int(failed and not args.exit_zero))
