"""Times tabmill beside its peers, and exits with 1 if a target is missed or answers differ.

Installs the peers and makes the inputs that the chosen rows need. Needs Debian or Ubuntu,
micromamba and Rust; the rows on Hadoop also need Java 17 and Maven.
"""

import re
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from statistics import median

from . import chart, inputs, report
from .programs import Installer
from .results import Results
from .row import Row
from .rows import ROWS
from .timing import Timer
from .workspace import CHECKOUT, Failure, Workspace


def main() -> int:
    """Runs the command, and returns its exit code."""
    options, rows = _parse_arguments()
    executables = options.bin or CHECKOUT / "target/release"
    workspace = Workspace(options.work.resolve(), executables.resolve())
    # CPU times are for tuning, so they are kept apart from what is published.
    saved = workspace.root / ("cpu-results.json" if options.cpu else "results.json")
    try:
        if options.list:
            print(*(row.name for row in rows), sep="\n")
            return 0
        if options.publish:
            _publish(saved)
            return 0
        if not options.bin and not options.peers_only:
            build = ["cargo", "build", "--release", "--target-dir", str(CHECKOUT / "target")]
            subprocess.run(build, cwd=CHECKOUT, check=True)
        workspace.inputs.mkdir(parents=True, exist_ok=True)
        timer = Timer(workspace, options.rounds, options.cpu)
        faults = _run(rows, timer, saved, peers_only=options.peers_only)
    except (Failure, OSError, subprocess.CalledProcessError) as error:
        print(f"compare: {error}", file=sys.stderr)
        return 1
    print(f"{faults} of {len(rows)} rows missed or failed")
    return 1 if faults else 0


def _parse_arguments() -> tuple[Namespace, list[Row]]:
    parser = ArgumentParser(prog="benches/compare", description=__doc__)
    add = parser.add_argument
    add("only", nargs="*", metavar="REGEX", help="run only the rows whose names match one of these")
    add("--skip", metavar="REGEX", help="leave out the rows whose names match")
    add("--rounds", type=int, default=7, metavar="N", help="most timed runs of a side (default 7)")
    add("--bin", type=Path, metavar="DIR", help="our executables (default: a new release build)")
    add(
        "--work",
        type=Path,
        default=CHECKOUT / "target/compare",
        metavar="DIR",
        help="keeps peers, results and 10 GB of inputs (default: target/compare)",
    )
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--cpu", action="store_true", help="compare user+sys time, for tuning on a busy machine")
    mode("--peers-only", action="store_true", help="time the peers without our side")
    mode("--list", action="store_true", help="print the rows' names")
    mode("--publish", action="store_true", help="write the saved results to docs/performance.*")
    options = parser.parse_args()

    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    try:
        rows = [row for row in ROWS if _is_chosen(row, options.only, options.skip)]
    except re.error as error:
        parser.error(f"bad REGEX {error.pattern!r}: {error}")
    if not rows:
        parser.error("no row matches; --list shows their names")
    return options, rows


def _is_chosen(row: Row, only: list[str], skip: str | None) -> bool:
    return bool(re.search("|".join(only), row.name)) and not (skip and re.search(skip, row.name))


def _run(rows: list[Row], timer: Timer, saved: Path, *, peers_only: bool) -> int:
    """Prints each row's outcome as it comes, and returns how many missed or failed."""
    installer = Installer(timer.workspace)
    results = Results.load(saved)
    faults = 0
    for row in rows:
        try:
            words = row.words(ours=not peers_only)
            installer.provide(words)
            inputs.provide(words, timer.workspace, installer)
            if peers_only:
                _time_peers(row, timer)
                continue
            result = results.rows[row.name] = timer.compare(row)
            faults += not result.meets(row)
            print(report.line(row, result), flush=True)
        except Failure as failure:
            faults += 1
            print(f"FAIL {row.name}: {failure}", flush=True)
            if peers_only:
                continue
            results.rows.pop(row.name, None)
        results.versions |= installer.versions
        results.save(saved)
    return faults


def _time_peers(row: Row, timer: Timer) -> None:
    for peer, samples in timer.time_peers(row).items():
        cpu, wall = median(each.cpu for each in samples), median(each.wall for each in samples)
        print(
            f"{row.name:{report.NAME_WIDTH}} {cpu:7.3f} s CPU {wall:7.3f} s wall"
            f"  target {report.times(row.target):>5}  {peer.label}",
            flush=True,
        )


def _publish(saved: Path) -> None:
    results = Results.load(saved)
    if not results.rows:
        raise Failure(f"{saved} holds no results from this machine; run the comparison first")
    report.rewrite_page(CHECKOUT / "docs/performance.md", results)
    (CHECKOUT / "docs/performance.svg").write_text(chart.draw(results))
