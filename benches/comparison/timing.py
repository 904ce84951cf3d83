"""Runs a row: each side once, then the contenders in alternation, and then the check of answers."""

import os
from dataclasses import dataclass, field, replace
from statistics import median

from . import answers, hdfs
from .inputs import RECIPES
from .results import MOST_SLOWDOWN, Result, Results, fingerprint
from .row import Command, Measure, Row
from .side import Side
from .workspace import Failure, Workspace

_SECONDS_A_SIDE = 1
"""A side sits out the remaining rounds once its runs have taken this long."""

_NEAR = 1.2
"""A side that takes over this many times as long as its rival is not run again, or is stopped."""

_OUT_OF_REACH = 1.3
"""A peer is left out if even a perfect use of the cores would take this many times as long."""

_CLOSE = 1.1
"""A ratio within this factor of its target, on either side, could be decided by noise."""

_CLOSER_LOOK = 3
"""How many times the rounds and the seconds a verdict gets that noise could decide."""


def in_running_order(rows: list[Row]) -> list[Row]:
    """Moves up each row that has an earlier one's peers, so that the two can share their runs."""
    rivals = [row.peers or row.name for row in rows]
    return sorted(rows, key=lambda row: rivals.index(row.peers or row.name))


@dataclass
class Timer:
    """Measures rows by the wall clock, or by user and system time if `cpu` is set."""

    workspace: Workspace
    release: Workspace | None
    results: Results
    rounds: int
    cpu: bool
    _sides: list[Side] = field(default_factory=list)
    """Those of the latest row, whose runs the next row may share."""

    def compare(self, row: Row) -> tuple[Result, dict[str, float]]:
        """Measures the row and checks our answer. Also gives the figure of each peer that ran."""
        measured = fingerprint(row, self.workspace.executables)
        if files := row.words() & RECIPES.keys():
            self.workspace.shell(
                f"find {' '.join(files)} -type f -exec cat {{}} + >/dev/null", self.workspace.inputs
            )
        with hdfs.workspace_for(row, self.workspace) as workspace:
            try:
                return self._compare(row, workspace, measured)
            except BaseException:
                self.close()
                raise

    def check(self, row: Row) -> None:
        """Runs every peer to its end, and compares each answer that there is with ours."""
        with hdfs.workspace_for(row, self.workspace) as workspace:
            ours, *peers = self._take_sides(row, workspace)
            for peer in peers:
                if row.expected:
                    peer.run()
                else:
                    self._check(ours, peer)
                    peer.discard()
            if row.expected:
                self._check_expected(ours, row.expected)

    def close(self) -> None:
        """Removes the output that the latest row kept."""
        while self._sides:
            self._sides.pop().discard()

    def _compare(
        self, row: Row, workspace: Workspace, measured: str
    ) -> tuple[Result, dict[str, float]]:
        ours, *peers = self._take_sides(row, workspace)
        ours.answer()
        peers = self._first_runs(ours, peers)
        fastest = min((self._figure(peer) for peer in peers if not peer.stopped), default=0)
        near = [peer for peer in peers if not peer.stopped and self._is_near(peer, fastest)]
        for peer in set(peers) - set(near):
            peer.discard()
        release = None
        if self.release and row.faces_release:
            release = Side(row, row.ours, self.release)
            release.run()
        if row.measure is Measure.SECONDS:
            self._repeat(ours, release, near)
            near += self._reconsider(near, [peer for peer in peers if peer not in near])

        best = min(near, key=self._figure, default=None)
        result = Result(
            self._figure(ours),
            self._figure(best) if best else row.limit,
            best.command.label if best else "the limit",
            self._figure(release) if release else None,
            measured,
        )
        figures = {p.command.label + " stopped at" * p.stopped: self._figure(p) for p in peers}
        if row.expected:
            if not self._has_agreed(ours, row.expected):
                self._check_expected(ours, row.expected)
        elif best and not self._has_agreed(ours, best.command):
            self._check(ours, best)
        return result, figures

    def _take_sides(self, row: Row, workspace: Workspace) -> list[Side]:
        """Our side and the peers', with any runs of them that the row before has made."""
        sides = []
        for command in (row.ours, *row.peers):
            new = Side(
                row, command, self._by_release(workspace) if command.is_release else workspace
            )
            sides.append(next((old for old in self._sides if old.stands_for(new)), new))
            sides[-1].row = row
        self._sides = [old for old in self._sides if old not in sides]
        self.close()
        self._sides = sides.copy()
        return sides

    def _by_release(self, workspace: Workspace) -> Workspace:
        if not self.release:
            raise Failure("its peer is the last release; leave out --no-release")
        return replace(self.release, wrapper=workspace.wrapper)

    def _first_runs(self, ours: Side, peers: list[Side]) -> list[Side]:
        """Runs each peer that may be the fastest, for as long as it may be."""
        row, ran = ours.row, [peer for peer in peers if peer.samples]
        for peer in sorted(peers, key=self._least_seconds):
            fastest = min((self._figure(other) for other in ran if not other.stopped), default=0)
            if peer in ran or 0 < fastest * _OUT_OF_REACH < self._least_seconds(peer):
                continue
            is_witness = not row.expected and not self._has_agreed(ours, peer.command)
            peer.run(keep=row.written or is_witness, patience=None if self.cpu else fastest * _NEAR)
            if not ran:
                self._calibrate(peer)
            record = self.results.record(peer.command)
            record.cpu = max(peer.samples[0].cpu, record.cpu if peer.stopped else 0)
            ran.append(peer)
        return ran

    def _calibrate(self, peer: Side) -> None:
        """Scales the earlier CPU times of the row's peers by the change in this one's."""
        if earlier := self.results.record(peer.command).cpu:
            for command in peer.row.peers:
                self.results.record(command).cpu *= peer.samples[0].cpu / earlier

    def _least_seconds(self, peer: Side) -> float:
        cores = 1 if peer.command.one_thread or self.cpu else len(os.sched_getaffinity(0))
        return self.results.record(peer.command).cpu / cores

    def _has_agreed(self, ours: Side, command: Command) -> bool:
        return ours.answer().digest in self.results.record(command).agreed

    def _check(self, ours: Side, other: Side) -> None:
        answers.check(ours.row, ours.answer(), other.answer(), other.command.label, self.workspace)
        if not self._has_agreed(ours, other.command):
            self.results.record(other.command).agreed.append(ours.answer().digest)

    def _check_expected(self, ours: Side, expected: Command) -> None:
        side = Side(ours.row, expected, self.workspace)
        try:
            self._check(ours, side)
        finally:
            side.discard()

    def _repeat(self, ours: Side, release: Side | None, peers: list[Side]) -> None:
        row, sides = ours.row, [ours, *peers]
        # Work that is too brief to time once has no first figure to go by.
        if release and (row.repeats > 1 or self._is_near(release, self._figure(ours))):
            sides.append(release)
        for side in sides:
            # A first run may have written a file, which the row's other runs do not.
            if not row.written and side.spent < _SECONDS_A_SIDE:
                side.start_over()
        self._alternate(sides)

        ratio = min(map(self._figure, peers), default=row.limit) / self._figure(ours)
        if row.target / _CLOSE < ratio < row.target * _CLOSE:
            self._alternate([ours, *peers], _CLOSER_LOOK)
        if release and self._figure(ours) > self._figure(release) * MOST_SLOWDOWN:
            self._alternate([ours, release], _CLOSER_LOOK)

    def _reconsider(self, near: list[Side], dropped: list[Side]) -> list[Side]:
        """Times anew the peers that were dropped for a first run that the others did not repeat."""
        best = min(map(self._figure, near), default=0)
        contenders = [peer for peer in dropped if self._figure(peer) < best]
        for peer in contenders:
            peer.start_over()
        self._alternate(contenders)
        return contenders

    def _alternate(self, sides: list[Side], effort: int = 1) -> None:
        rounds, seconds = self.rounds * effort, _SECONDS_A_SIDE * effort
        while due := [
            side for side in sides if len(side.samples) < rounds and side.spent < seconds
        ]:
            for side in due:
                side.run(repeats=side.row.repeats)

    def _is_near(self, side: Side, figure: float) -> bool:
        return self._figure(side) <= figure * _NEAR

    def _figure(self, side: Side) -> float:
        if side.row.measure is Measure.MEBIBYTES:
            return median(sample.mebibytes for sample in side.samples)
        return median(sample.cpu if self.cpu else sample.wall for sample in side.samples)
