"""The saved figures. A run of some rows replaces those and keeps the others."""

import json
import os
import platform
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .row import Row


@dataclass(frozen=True)
class Result:
    """A row's two figures, in the row's measure."""

    ours: float
    theirs: float
    peer: str

    @property
    def ratio(self) -> float:
        """How many times better ours is."""
        return self.theirs / self.ours

    def meets(self, row: Row) -> bool:
        """Whether the row's claim holds."""
        return self.ratio >= row.target


@dataclass
class Results:
    """The latest result of each row, by name, all from one kind of machine."""

    hardware: str
    versions: dict[str, str] = field(default_factory=dict)
    rows: dict[str, Result] = field(default_factory=dict)

    @classmethod
    def load(cls, path: Path) -> "Results":
        """Reads the results saved on this kind of machine, if there are any."""
        hardware = _hardware()
        saved = json.loads(path.read_text()) if path.exists() else {}
        if saved.get("hardware") != hardware:
            return cls(hardware)
        rows = {name: Result(**result) for name, result in saved["rows"].items()}
        return cls(hardware, saved["versions"], rows)

    def save(self, path: Path) -> None:
        """Writes the results for `load`."""
        path.write_text(json.dumps(asdict(self), indent=1))


def _hardware() -> str:
    cpu = Path("/proc/cpuinfo").read_text()
    model = re.search(r"model name\s*: (.*)", cpu)
    features = [name for name in ("avx512bw", "avx2", "asimd", "sse2") if name in cpu.split()]
    gibibytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else 'an unnamed CPU'}"
        f" ({', '.join([platform.machine(), *features[:1]])}), {gibibytes:.0f} GiB of memory,"
        f" {platform.freedesktop_os_release()['PRETTY_NAME']}"
    )
