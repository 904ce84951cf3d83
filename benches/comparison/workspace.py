"""The work folder, and the shell in which every recipe and timed command runs."""

import os
import re
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

CHECKOUT = Path(__file__).resolve().parents[2]


class Failure(Exception):
    """A command failed, or two answers differ."""


def words_of(scripts: Iterable[str]) -> set[str]:
    """The words of some scripts, which name the programs and inputs that they need."""
    return {word for script in scripts for word in re.findall(r"[\w.-]+", script)}


@dataclass(frozen=True)
class Workspace:
    """Where peers, inputs and results are kept, and where tabmill's executables are."""

    root: Path
    executables: Path

    @property
    def inputs(self) -> Path:
        """The folder of the inputs."""
        return self.root / "inputs"

    def shell(self, script: str, folder: Path, stdout: IO[bytes] | int = subprocess.PIPE) -> bytes:
        """Runs a Bash script in `folder`, and returns its output unless that is sent elsewhere."""
        done = subprocess.run(
            ["bash", "-euo", "pipefail", "-c", script],
            cwd=folder,
            env=self._environment(),
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.PIPE,
            check=False,
        )
        if done.returncode:
            message = done.stderr[-2000:].decode(errors="replace")
            raise Failure(f"exit code {done.returncode} from: {script}\n{message}")
        return done.stdout or b""

    def _environment(self) -> dict[str, str]:
        installed = ("peers", "crates", "hadoop-home", "built")
        path = [self.executables, *(self.root / name / "bin" for name in installed)]
        return os.environ | {
            "CHECKOUT": str(CHECKOUT),
            "HADOOP_HOME": str(self.root / "hadoop-home"),
            "LC_ALL": "C",
            "PATH": os.pathsep.join([*map(str, path), os.environ["PATH"]]),
            "WORK": str(self.root),
        }
