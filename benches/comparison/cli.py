"""Times tabmill beside its peers, and exits with 1 if a target is missed or answers differ.

Installs the peers and makes the inputs that the chosen rows need. Needs Debian or Ubuntu,
Python 3.15 with venv, micromamba and Rust; the rows on Hadoop also need Java 25 and Maven.
"""

import re
import signal
import sys
import time
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from . import answers, chart, inputs, release, report
from .programs import Installer
from .results import Results, current
from .row import Row
from .rows import ROWS, h2o
from .timing import Timer, in_running_order
from .workspace import CHECKOUT, Failure, Workspace


def main() -> int:
    """Runs the command, and returns its exit code."""
    options, rows = _parse_arguments()
    if options.list or options.show:
        for row in rows:
            print(report.commands(row) if options.show else row.name)
        return 0
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    root = options.work
    workspace = Workspace(
        root, options.bin or CHECKOUT / "target/release", CHECKOUT, root / "built"
    )
    try:
        workspace.inputs.mkdir(parents=True, exist_ok=True)
        if not options.bin:
            print("building the executables", file=sys.stderr)
            workspace.build_executables()
        if options.publish:
            _publish(workspace)
            return 0
        return 1 if _run(rows, workspace, options) else 0
    except (Failure, OSError) as error:
        print(f"compare: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("compare: interrupted; --resume goes on from here", file=sys.stderr)
        return 130


def _path(text: str) -> Path:
    return Path(text).resolve()


def _parse_arguments() -> tuple[Namespace, list[Row]]:
    parser = ArgumentParser(prog="benches/compare", description=__doc__)
    add = parser.add_argument
    add("only", nargs="*", metavar="REGEX", help="run only the rows whose names match one of these")
    add("--skip", metavar="REGEX", help="leave out the rows whose names match")
    add("--resume", action="store_true", help="keep what was measured on these executables")
    add("--rounds", type=int, default=5, metavar="N", help="timed runs of a side (default 5)")
    add("--bin", type=_path, metavar="DIR", help="our executables (default: a new release build)")
    add(
        "--work",
        type=_path,
        default=CHECKOUT / "target/compare",
        metavar="DIR",
        help="keeps peers, results and 25 GB of inputs (default: target/compare)",
    )
    last = parser.add_mutually_exclusive_group().add_argument
    last(
        "--release",
        type=_path,
        metavar="DIR",
        help=f"the executables of {release.VERSION} (default: built from its commit)",
    )
    last("--no-release", action="store_true", help=f"do not time {release.VERSION}")
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--cpu", action="store_true", help="compare user+sys time, for tuning on a busy machine")
    mode("--prepare", action="store_true", help="install, build and make inputs, but time nothing")
    mode("--check", action="store_true", help="compare every peer's answer, but time nothing")
    mode("--list", action="store_true", help="print the rows' names")
    mode("--show", action="store_true", help="print the rows' commands")
    mode("--publish", action="store_true", help="write the saved results to docs/performance.*")
    options = parser.parse_intermixed_args()

    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    # Another tabmill on the PATH would be timed instead.
    for folder in (options.bin, options.release):
        if folder and not (folder / "tabmill").is_file():
            parser.error(f"{folder} holds no tabmill")
    try:
        rows = [row for row in ROWS if _is_chosen(row, options.only, options.skip)]
    except re.error as error:
        parser.error(f"bad REGEX {error.pattern!r}: {error}")
    if not rows:
        parser.error("no row matches; --list shows their names")
    return options, in_running_order(rows)


def _is_chosen(row: Row, only: list[str], skip: str | None) -> bool:
    return bool(re.search("|".join(only), row.name)) and not (skip and re.search(skip, row.name))


def _run(rows: list[Row], workspace: Workspace, options: Namespace) -> int:
    """Prints and saves each row's outcome as it comes, and returns how many missed or failed."""
    last = None
    is_used = (row.needs_release or (row.faces_release and not options.check) for row in rows)
    if not options.no_release and any(is_used):
        last = release.provide(workspace.root, options.release)
    installer = Installer(workspace)
    results = Results.load(workspace.results)
    saved = results.cpu_rows if options.cpu else results.rows
    kept = current(saved, rows, workspace.executables) if options.resume else {}
    faults = 0
    with closing(Timer(workspace, last, results, options.rounds, options.cpu)) as timer:
        for row in rows:
            try:
                installer.provide(row.words() | answers.NEEDS)
                inputs.provide(row.words(), workspace, installer)
                if last and row.faces_release:
                    Installer(last).provide_tasks(row.words())
                if options.prepare:
                    continue
                results.use_versions(installer.versions)
                if options.check:
                    timer.check(row)
                    results.save(workspace.results)
                    print(f"same {row.name}", flush=True)
                    continue
                details = ""
                if row.name not in kept or row.name not in saved:
                    start = time.perf_counter()
                    saved[row.name], peers = timer.compare(row)
                    details = report.details(row, peers, time.perf_counter() - start)
                result = saved[row.name]
                faults += result.regressed or not result.meets(row)
                print(report.line(row, result), details, flush=True)
            except Failure as failure:
                faults += 1
                print(f"FAIL {row.name}: {failure}", flush=True)
                saved.pop(row.name, None)
            results.save(workspace.results)

    print(f"{faults} of {len(rows)} rows missed or failed")
    if not (options.prepare or options.check) and any(row in h2o.ROWS for row in rows):
        mean = report.h2o_mean(current(saved, h2o.ROWS, workspace.executables))
        print(mean.sentence)
        faults += mean.missed
    return faults


def _publish(workspace: Workspace) -> None:
    results = Results.load(workspace.results)
    results.rows = current(results.rows, ROWS, workspace.executables)
    if not results.rows:
        raise Failure("nothing was measured on these executables; run the comparison first")
    page = CHECKOUT / "docs/performance.md"
    commit = workspace.shell("git rev-parse --short HEAD", CHECKOUT).decode().strip()
    report.rewrite_page(page, results, commit)
    page.with_suffix(".svg").write_text(chart.draw(report.published(page)))
    print(f"published {len(results.rows)} of {len(ROWS)} rows")
