"""Runs one side of a row, and keeps what each run cost."""

import resource
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from .answers import Answer
from .inputs import RECIPES
from .row import Command, Row
from .workspace import Failure, Workspace, words_of


@dataclass(frozen=True)
class Sample:
    """What one run of a command cost."""

    wall: float
    cpu: float
    mebibytes: float


@dataclass(eq=False)
class Side:
    """A command of a row, with the version of tabmill that it sees."""

    row: Row
    command: Command
    workspace: Workspace
    samples: list[Sample] = field(default_factory=list)
    spent: float = 0
    """The seconds that its runs took, with any start-up that is not held against it."""
    stopped: bool = False
    """Whether its run was cut short, so that its sample is only a lower bound."""
    _kept: TemporaryDirectory[str] | None = None
    _answer: Answer | None = None

    def stands_for(self, other: Side) -> bool:
        """Whether its runs are just what the other's would be."""
        mine, theirs = (
            (side.command, side.workspace, side.row.written, side.row.repeats)
            for side in (self, other)
        )
        return mine == theirs

    def run(self, *, keep: bool = False, repeats: int = 1, patience: float | None = None) -> None:
        """Adds a sample. Output goes to a file if it is kept for `answer`, or if the row says so.

        A peer that times itself gives up after `patience` seconds.
        """
        scratch = TemporaryDirectory(prefix="run-", dir=self.workspace.root)
        if keep:
            self.discard()
            self._kept = scratch
        try:
            self._run_in(Path(scratch.name), keep or self.row.written, repeats, patience)
        finally:
            if not keep:
                scratch.cleanup()

    def answer(self) -> Answer:
        """The tidied output of the run that was kept, or else of a new one."""
        if not self._kept:
            self.run(keep=True)
        assert self._kept
        if not self._answer:
            folder = Path(self._kept.name)
            if self.command.tidy:
                self.workspace.shell(f"({self.command.tidy}) <stdout >tidied", folder)
            self._answer = Answer.read(folder / ("tidied" if self.command.tidy else "stdout"))
        return self._answer

    def start_over(self) -> None:
        """Forgets what its runs cost."""
        self.samples.clear()
        self.spent = 0

    def discard(self) -> None:
        """Removes the output that was kept."""
        if self._kept:
            self._kept.cleanup()
        self._kept = self._answer = None

    def _run_in(self, folder: Path, written: bool, repeats: int, patience: float | None) -> None:
        for name in words_of([self.command.script]) & RECIPES.keys():
            (folder / name).symlink_to((self.workspace.inputs / name).resolve())
        loop = f"for _ in {{1..{repeats}}}; do {self.command.script}; done"
        script = f"export PATIENCE={patience or ''}; {loop}"
        with (folder / "stdout").open("wb") as stdout:
            wall, cpu = time.perf_counter(), _cpu_of_children()
            try:
                self.workspace.shell(script, folder, stdout if written else subprocess.DEVNULL)
            except Failure:
                # A peer that gives up breaks the pipe that feeds it.
                if not (folder / "stopped").exists():
                    raise
            wall, cpu = time.perf_counter() - wall, _cpu_of_children() - cpu
        self.spent += wall
        self.stopped = (folder / "stopped").exists()
        if (folder / "cost").exists():
            wall, cpu = map(float, (folder / "cost").read_text().split())
        kibibytes = int((folder / "peak").read_text()) if (folder / "peak").exists() else 0
        scale = self.command.weight / repeats
        self.samples.append(Sample(wall * scale, cpu * scale, kibibytes / 1024))


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
