"""The saved figures. A run of some rows replaces those and keeps the others."""

import hashlib
import json
import os
import platform
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .row import Command, Row

MOST_SLOWDOWN = 1.05
"""The most of the last release's time that a row may take."""


@dataclass(frozen=True)
class Result:
    """A row's figures, in the row's measure."""

    ours: float
    theirs: float
    peer: str
    release: float | None
    fingerprint: str
    """What was measured; see `fingerprint`."""

    @property
    def ratio(self) -> float:
        """How many times better ours is than the peer's."""
        return self.theirs / self.ours

    @property
    def regressed(self) -> bool:
        """Whether ours is too much slower than the last release's."""
        return self.release is not None and self.ours > self.release * MOST_SLOWDOWN

    def meets(self, row: Row) -> bool:
        """Whether the row's target is met."""
        return self.ratio >= row.target


def fingerprint(row: Row, executables: Path) -> str:
    """Changes with the row's commands, and with those of our executables that it runs."""
    named = sorted(word for word in row.words() if (executables / word).is_file())
    digest = hashlib.sha256(repr((row.ours, row.peers)).encode())
    # Tasks that the comparison builds itself change with `tabmill`.
    for name in named or ["tabmill"]:
        digest.update((executables / name).read_bytes())
    return digest.hexdigest()


@dataclass
class PeerRecord:
    """What earlier runs showed of a peer's command. It saves work, and is never published."""

    cpu: float = 0
    """The CPU seconds of its latest run."""
    agreed: list[str] = field(default_factory=list)
    """The digests of those of our answers that agreed with its own."""


@dataclass
class Results:
    """The latest results, all from one kind of machine and one version of each peer."""

    hardware: str
    versions: dict[str, str] = field(default_factory=dict)
    rows: dict[str, Result] = field(default_factory=dict)
    cpu_rows: dict[str, Result] = field(default_factory=dict)
    """CPU times are for tuning, so they are kept apart from what is published."""
    peers: dict[str, PeerRecord] = field(default_factory=dict)

    @classmethod
    def load(cls, path: Path) -> Results:
        """Reads the results saved on this kind of machine, if there are any."""
        hardware = _hardware()
        saved = json.loads(path.read_text()) if path.exists() else {}
        if saved.get("hardware") != hardware or "peers" not in saved:
            return cls(hardware)
        rows, cpu_rows = (
            {name: Result(**result) for name, result in saved[kind].items()}
            for kind in ("rows", "cpu_rows")
        )
        peers = {script: PeerRecord(**record) for script, record in saved["peers"].items()}
        return cls(hardware, saved["versions"], rows, cpu_rows, peers)

    def save(self, path: Path) -> None:
        """Writes the results for `load`, so that an interruption cannot spoil them."""
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_text(json.dumps(asdict(self), indent=1))
        draft.replace(path)

    def use_versions(self, versions: dict[str, str]) -> None:
        """Notes the peers' versions, and forgets everything if one has changed."""
        if any(self.versions.get(name, version) != version for name, version in versions.items()):
            for saved in (self.versions, self.rows, self.cpu_rows, self.peers):
                saved.clear()
        self.versions |= versions

    def record(self, peer: Command) -> PeerRecord:
        """What is known of the peer, to read or to change."""
        return self.peers.setdefault(peer.script, PeerRecord())


def current(results: dict[str, Result], rows: list[Row], executables: Path) -> dict[str, Result]:
    """Those of the rows' results that were measured on these executables."""
    return {
        row.name: result
        for row in rows
        if (result := results.get(row.name)) and result.fingerprint == fingerprint(row, executables)
    }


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
