"""Checks that two answers agree, whatever their order of lines and format of numbers."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from shlex import quote

from .row import Row
from .workspace import Failure, Workspace, hosted

NEEDS = {"polars"}
"""The programs that `check` uses."""


@dataclass(frozen=True)
class Answer:
    """A file of tab-separated lines."""

    path: Path
    digest: str

    @classmethod
    def read(cls, path: Path) -> Answer:
        """Refuses an empty file."""
        if not path.stat().st_size:
            raise Failure("the answer is empty, so it proves nothing")
        with path.open("rb") as file:
            return cls(path, hashlib.file_digest(file, "sha256").hexdigest())


def check(row: Row, ours: Answer, theirs: Answer, whose: str, workspace: Workspace) -> None:
    """Fails with a line that differs."""
    if ours.digest == theirs.digest:
        return
    files = " ".join(quote(str(answer.path)) for answer in (ours, theirs))
    options = f"--tolerance {row.tolerance} {'--ordered' * row.ordered}"
    script = f'{hosted("same.py")} {options} {files} 2>&1 || echo "exit code $?"'
    if difference := workspace.shell(script, workspace.root).decode(errors="replace"):
        raise Failure(f"our answer differs from that of {whose}: {difference[-600:]}")
