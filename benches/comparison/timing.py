"""Runs a row: once for the answers, then in alternation for the figures."""

import resource
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from . import answers
from .inputs import RECIPES
from .results import Result
from .row import Command, Measure, Row
from .workspace import Failure, Workspace, words_of

_SECONDS_A_COMMAND = 3.0
"""A command sits out the remaining rounds once its timed runs have taken this long."""

_TOO_SLOW_TO_REPEAT = 5.0
"""A run of this many seconds needs no warm-up: the one that gave the answer counts."""


@dataclass(frozen=True)
class Sample:
    """What one run of a command cost."""

    wall: float
    cpu: float
    mebibytes: float


@dataclass(frozen=True)
class Timer:
    """Measures rows by the wall clock, or by user and system time if `cpu` is set."""

    workspace: Workspace
    rounds: int
    cpu: bool

    def compare(self, row: Row) -> Result:
        """Checks our answer, and measures our side and the best peer."""
        first = self._first_runs(row, (*row.peers, row.ours))
        best = min(row.peers, key=lambda peer: self._figure(row, first[peer]), default=None)
        samples = self._alternate(row, {side: first[side] for side in (row.ours, best) if side})
        figures = {
            side: median(self._figure(row, sample) for sample in taken)
            for side, taken in samples.items()
        }
        if best is None:
            return Result(figures[row.ours], row.limit, "the limit")
        return Result(figures[row.ours], figures[best], best.label)

    def time_peers(self, row: Row) -> dict[Command, list[Sample]]:
        """Checks the peers' answers against each other, and measures all of them."""
        return self._alternate(row, self._first_runs(row, row.peers))

    def _first_runs(self, row: Row, commands: tuple[Command, ...]) -> dict[Command, Sample]:
        """Runs each command once. Checks its answer against the row's, or else the first's."""
        samples = {}
        with self._scratch() as folder:
            expected = folder / "expected"
            if row.expected and row.ours in commands:
                self._run(row.expected, expected)
            for command in commands:
                answer = folder / "answer"
                samples[command] = self._run(command, answer)
                if row.expected and command != row.ours:
                    continue
                if not expected.exists():
                    answer.rename(expected)
                    continue
                try:
                    answers.check(row, answer, expected, self.workspace)
                except Failure as failure:
                    raise Failure(f"{command.label}: {failure}") from None
        return samples

    def _alternate(self, row: Row, first: dict[Command, Sample]) -> dict[Command, list[Sample]]:
        repeated = [
            command
            for command, sample in first.items()
            if row.measure is Measure.SECONDS and sample.wall < _TOO_SLOW_TO_REPEAT
        ]
        samples: dict[Command, list[Sample]] = {command: [] for command in first}
        for _ in range(self.rounds):
            for command in repeated:
                if sum(each.wall for each in samples[command]) * row.repeats < _SECONDS_A_COMMAND:
                    samples[command].append(self._run(command, repeats=row.repeats))
        return {command: taken or [first[command]] for command, taken in samples.items()}

    def _figure(self, row: Row, sample: Sample) -> float:
        if row.measure is Measure.MEBIBYTES:
            return sample.mebibytes
        return sample.cpu if self.cpu else sample.wall

    def _run(self, command: Command, answer: Path | None = None, repeats: int = 1) -> Sample:
        """Times a command. Its tidied output goes to `answer`; without one, it is discarded."""
        with self._scratch() as folder:
            for name in words_of([command.script]) & RECIPES.keys():
                (folder / name).symlink_to((self.workspace.inputs / name).resolve())
            script = f"for _ in {{1..{repeats}}}; do {command.script}; done"
            with (folder / "stdout").open("wb") as stdout:
                wall, cpu = time.perf_counter(), _cpu_of_children()
                self.workspace.shell(script, folder, stdout if answer else subprocess.DEVNULL)
                wall, cpu = time.perf_counter() - wall, _cpu_of_children() - cpu
            if answer:
                with answer.open("wb") as tidied:
                    self.workspace.shell(f"({command.tidy or 'cat'}) <stdout", folder, tidied)
            peak = folder / "peak"
            kibibytes = int(peak.read_text()) if peak.exists() else 0
            return Sample(wall / repeats, cpu / repeats, kibibytes / 1024)

    @contextmanager
    def _scratch(self) -> Iterator[Path]:
        with TemporaryDirectory(prefix="run-", dir=self.workspace.root) as folder:
            yield Path(folder)


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
