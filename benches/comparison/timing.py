"""Runs a row: each side once for its answer, then the contenders in alternation."""

import os
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from . import answers
from .answers import Answer
from .inputs import RECIPES
from .results import MOST_SLOWDOWN, Result, Results, fingerprint
from .row import Command, Measure, Row
from .side import Side
from .workspace import Workspace

_SECONDS_A_SIDE = 1.5
"""A side sits out the remaining rounds once its runs have taken this long."""

_NEAR = 1.2
"""A peer is run again if its first run took at most this many times the fastest peer's."""

_OUT_OF_REACH = 1.5
"""A peer is left out if even a perfect use of the cores would take this many times as long."""


@dataclass(frozen=True)
class Timer:
    """Measures rows by the wall clock, or by user and system time if `cpu` is set."""

    workspace: Workspace
    release: Workspace | None
    results: Results
    rounds: int
    cpu: bool

    def compare(self, row: Row) -> tuple[Result, dict[str, float]]:
        """Checks our answer and measures the row. Also gives the figure of each peer that ran."""
        measured = fingerprint(row, self.workspace.executables)
        if files := row.words() & RECIPES.keys():
            self.workspace.shell(
                f"find {' '.join(files)} -type f -exec cat {{}} + >/dev/null", self.workspace.inputs
            )
        ours = Side(row, row.ours, self.workspace)
        with TemporaryDirectory(prefix="run-", dir=self.workspace.root) as folder:
            peers = self._first_runs(row, ours.answer(Path(folder) / "ours"))
            release = None
            if self.release and row.faces_release:
                release = Side(row, row.ours, self.release)
                release.run()

        fastest = min(map(self._figure, peers), default=0)
        near = [peer for peer in peers if self._figure(peer) <= fastest * _NEAR]
        if row.measure is Measure.SECONDS:
            self._repeat(ours, release, near)
        best = min(near, key=self._figure, default=None)
        result = Result(
            self._figure(ours),
            self._figure(best) if best else row.limit,
            best.command.label if best else "the limit",
            self._figure(release) if release else None,
            measured,
        )
        return result, {peer.command.label: self._figure(peer) for peer in peers}

    def _first_runs(self, row: Row, answer: Answer) -> list[Side]:
        """Runs each peer that may be the fastest, or that has yet to agree with our answer."""
        if row.expected and not self._has_agreed(row.expected, answer):
            self._check(Side(row, row.expected, self.workspace), answer)
        peers: list[Side] = []
        for command in sorted(row.peers, key=self._least_seconds):
            peer = Side(row, command, self.workspace)
            if not row.expected and not self._has_agreed(command, answer):
                self._check(peer, answer)
            elif any(
                self._least_seconds(command) > self._figure(other) * _OUT_OF_REACH
                for other in peers
            ):
                continue
            else:
                peer.run()
            if not peers:
                self._calibrate(peer)
            self.results.record(command).cpu = peer.samples[0].cpu
            peers.append(peer)
        return peers

    def _calibrate(self, peer: Side) -> None:
        """Scales the earlier CPU times of the row's peers by the change in this one's."""
        if earlier := self.results.record(peer.command).cpu:
            for command in peer.row.peers:
                self.results.record(command).cpu *= peer.samples[0].cpu / earlier

    def _has_agreed(self, command: Command, answer: Answer) -> bool:
        return answer.digest in self.results.record(command).agreed

    def _check(self, side: Side, answer: Answer) -> None:
        theirs = side.answer(answer.path.with_name("theirs"))
        answers.check(side.row, answer, theirs, side.command.label, self.workspace)
        self.results.record(side.command).agreed.append(answer.digest)

    def _least_seconds(self, peer: Command) -> float:
        cores = 1 if peer.one_thread or self.cpu else len(os.sched_getaffinity(0))
        return self.results.record(peer).cpu / cores

    def _repeat(self, ours: Side, release: Side | None, peers: list[Side]) -> None:
        row, sides = ours.row, [ours, *([release] if release else []), *peers]
        for side in sides:
            # A first run may have written a file, which the row's other runs do not.
            if not row.written and side.spent < _SECONDS_A_SIDE:
                side.samples.clear()
                side.spent = 0
        self._alternate(sides, self.rounds, _SECONDS_A_SIDE)
        # A few percent are within the noise of a few runs.
        if release and self._figure(ours) > self._figure(release) * MOST_SLOWDOWN:
            self._alternate([ours, release], self.rounds * 3, _SECONDS_A_SIDE * 3)

    def _alternate(self, sides: list[Side], rounds: int, seconds: float) -> None:
        while due := [
            side for side in sides if len(side.samples) < rounds and side.spent < seconds
        ]:
            for side in due:
                side.run(repeats=side.row.repeats)

    def _figure(self, side: Side) -> float:
        if side.row.measure is Measure.MEBIBYTES:
            return median(sample.mebibytes for sample in side.samples)
        return median(sample.cpu if self.cpu else sample.wall for sample in side.samples)
