"""Runs a study from its TOML file, and writes its pictures, table, report and provenance.

After an interruption, the same command resumes.

  inkcast run study.toml
  inkcast run study.toml --scheduler tcp://127.0.0.1:8786
"""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from inkcast.cli import INCOMPLETE
from inkcast.cli.options import add_running
from inkcast.study import running
from inkcast.study.studyfile import Study, read_study


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", type=Path, help="a TOML file")
    parser.add_argument(
        "-o", "--out", metavar="DIR", help="by default, NAME-results beside the study"
    )
    parser.add_argument("--check", action="store_true", help="only check it, and list its axes")
    add_running(parser)


def _describe(study: Study) -> None:
    plan = study.plan
    print(f"{study.title}: {plan.count:,} pictures at {plan.size[0]}x{plan.size[1]}")
    for axis in plan.axes:
        for key, labels in axis.columns.items():
            listing = ", ".join(axis.texts[key][:12]) + ", ..." * (len(labels) > 12)
            print(f"  {key} ({len(labels)}): {listing}")
    print(f"  metrics: {', '.join(study.metrics) or 'none'}")


def run(options: argparse.Namespace) -> int:
    if options.check:
        _describe(read_study(options.study))
        return 0
    results = running.run(
        options.study,
        out=options.out,
        overwrite=options.overwrite,
        client=options.scheduler,
        progress=False if options.quiet else None,
    )
    for name, reason in results.failures.items():
        print(f"inkcast: {name} was not rendered: {reason}", file=sys.stderr)
    if not options.quiet:
        stages = (
            f"{stage} {took:.1f} s" for stage, took in results.seconds.items() if took >= 0.05
        )
        print(
            f"Rendered {results.rendered:,} of {len(results.sweep):,} pictures: {', '.join(stages)}"
        )
    print(results.folder / running.REPORT)
    return INCOMPLETE if results.failures else 0
