"""What one line of the comparison consists of."""

from dataclasses import dataclass
from enum import Enum

from .workspace import words_of

PEAK = "command time -f %M -o peak"
"""Goes before the one program of a script whose memory is measured."""


class Measure(Enum):
    """What a row measures. Less is better."""

    SECONDS = "seconds"
    MEBIBYTES = "MiB"


@dataclass(frozen=True)
class Command:
    """A Bash script. It runs in a fresh folder that holds links to the inputs that it names."""

    script: str
    label: str = "tabmill"
    tidy: str = ""
    """Turns the script's output, or the files that it left, into tab-separated lines. Not timed."""


@dataclass(frozen=True)
class Row:
    """One claim: the best peer's figure, or else `limit`, is at least `target` times ours."""

    work: str
    input: str
    ours: Command
    peers: tuple[Command, ...] = ()
    target: float = 1
    limit: float = 0
    measure: Measure = Measure.SECONDS
    expected: Command | None = None
    """Gives the right answer, where no peer does."""
    ordered: bool = False
    """Whether the order of lines is part of the answer."""
    tolerance: float = 1e-9
    """The relative error allowed in fractions, which peers add in floating point."""
    repeats: int = 1
    """Runs per timing, for work too brief to time once."""

    @property
    def name(self) -> str:
        """Identifies the row in filters and saved results."""
        return f"{self.work}: {self.input}"

    def words(self, *, ours: bool = True) -> set[str]:
        """The words of the row's scripts, with or without our side's."""
        commands = [*self.peers, self.expected, self.ours if ours else None]
        return words_of(f"{each.script} {each.tidy}" for each in commands if each)
