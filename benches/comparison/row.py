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
    one_thread: bool = False
    """Whether the script is held to one core."""
    weight: int = 1
    """Multiplies its time."""
    is_release: bool = False
    """Whether it is run by the last release's executables."""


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
    written: bool = False
    """Whether timed runs write their result to a file, as the query engines do, or discard it."""
    against_release: bool = True
    """Whether the last release runs our side too, if the row measures time."""
    on_hdfs: bool = False
    """Whether the sides run beside a test HDFS that holds the input in its root folder."""

    @property
    def name(self) -> str:
        """Identifies the row in filters and saved results."""
        return f"{self.work}: {self.input}"

    @property
    def faces_release(self) -> bool:
        """Whether the row has a figure for the last release."""
        return self.against_release and self.measure is Measure.SECONDS

    @property
    def needs_release(self) -> bool:
        """Whether the last release is one of its peers."""
        return any(peer.is_release for peer in self.peers)

    def words(self) -> set[str]:
        """The words of the row's scripts."""
        commands = [*self.peers, self.expected, self.ours]
        return words_of(f"{each.script} {each.tidy}" for each in commands if each)
