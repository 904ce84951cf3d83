"""The work folder, and the shell in which every recipe and timed command runs."""

import os
import re
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from shlex import quote
from typing import IO

CHECKOUT = Path(__file__).resolve().parents[2]


class Failure(Exception):
    """A command failed, or two answers differ."""


def words_of(scripts: Iterable[str]) -> set[str]:
    """The words of some scripts, which name the programs and inputs that they need."""
    return {word for script in scripts for word in re.findall(r"[\w.-]+", script)}


def hosted(script: str) -> str:
    """The command that runs one of the scripts in `hosted`."""
    return f'"$WORK/python/bin/python" "$HOSTED/{script}"'


@dataclass(frozen=True)
class Workspace:
    """Where peers, inputs and results are kept, and which version of tabmill runs."""

    root: Path
    executables: Path
    source: Path
    """The crates that tasks are built on."""
    build: Path
    """Where those tasks are built and installed."""
    wrapper: tuple[str, ...] = ()
    """A command that runs each shell."""

    @property
    def inputs(self) -> Path:
        """The folder of the inputs."""
        return self.root / "inputs"

    @property
    def results(self) -> Path:
        """The file of the saved results."""
        return self.root / "results.json"

    def build_executables(self) -> None:
        """Builds the source. The executables' folder must be a `release` folder of cargo's."""
        target = quote(str(self.executables.parent))
        self.shell(f"cargo build --release --target-dir {target}", self.source)

    def shell(self, script: str, folder: Path, stdout: IO[bytes] | int = subprocess.PIPE) -> bytes:
        """Runs a Bash script in `folder`, and returns its output unless that is sent elsewhere."""
        done = subprocess.run(
            [*self.wrapper, "bash", "-euo", "pipefail", "-c", script],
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
        peers = (self.root / name / "bin" for name in ("peers", "crates", "hadoop-home"))
        path = [self.executables, self.build / "bin", *peers]
        return os.environ | {
            "BUILD": str(self.build),
            "CHECKOUT": str(CHECKOUT),
            "HADOOP_HOME": str(self.root / "hadoop-home"),
            "HOSTED": str(Path(__file__).parent / "hosted"),
            "LC_ALL": "C",
            "PATH": os.pathsep.join([*map(str, path), os.environ["PATH"]]),
            "SOURCE": str(self.source),
            "WORK": str(self.root),
        }
