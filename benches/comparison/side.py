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
from .workspace import Workspace, words_of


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

    def answer(self, path: Path) -> Answer:
        """Runs the command once, and writes its tidied output to `path`."""
        self.run(path)
        return Answer.read(path)

    def run(self, answer: Path | None = None, repeats: int = 1) -> None:
        """Adds a sample. Output goes to a file if it is the `answer`, or if the row says so."""
        with TemporaryDirectory(prefix="run-", dir=self.workspace.root) as scratch:
            folder = Path(scratch)
            for name in words_of([self.command.script]) & RECIPES.keys():
                (folder / name).symlink_to((self.workspace.inputs / name).resolve())
            script = f"for _ in {{1..{repeats}}}; do {self.command.script}; done"
            with (folder / "stdout").open("wb") as stdout:
                sink = stdout if answer or self.row.written else subprocess.DEVNULL
                wall, cpu = time.perf_counter(), _cpu_of_children()
                self.workspace.shell(script, folder, sink)
                wall, cpu = time.perf_counter() - wall, _cpu_of_children() - cpu
            self.spent += wall
            if (folder / "cost").exists():
                wall, cpu = map(float, (folder / "cost").read_text().split())
            kibibytes = int((folder / "peak").read_text()) if (folder / "peak").exists() else 0
            scale = self.command.weight / repeats
            self.samples.append(Sample(wall * scale, cpu * scale, kibibytes / 1024))
            if answer and self.command.tidy:
                with answer.open("wb") as tidied:
                    self.workspace.shell(f"({self.command.tidy}) <stdout", folder, tidied)
            elif answer:
                (folder / "stdout").replace(answer)


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
