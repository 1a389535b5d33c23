"""The driver's account of one batch that is being unpacked, or of one packet that is being parsed.

After a crash it is read an entry at a time. What crashes workers again and again at one place is rejected.
"""

import itertools
import math
from dataclasses import dataclass, field

from annotator.errors import UserError
from annotator.inputs.fetching import Batch
from annotator.runtime.pool import Member
from annotator.runtime.reading.worker import MOST_ENTRIES, Place, Read
from annotator.runtime.task import NODE_LOSSES_TO_A_CRASH, RECORD_TRIES
from annotator.runtime.worker import Blame, Fault


@dataclass(eq=False, slots=True)
class Spooled:
    """A parsed packet."""

    first_source: int
    last_source: int
    key: int | None  # None once it has been dropped.


@dataclass(eq=False)
class Stream:
    content: Batch | bytes
    first_source: int
    last_source: int
    number: int = field(default_factory=itertools.count().__next__)
    parts: list["Spooled | Stream"] = field(default_factory=list)
    place: Place | None = (0, 0)  # None once it is done.
    worker: Member | None = None  # The one that has it in hand, or keeps its place in it.
    is_busy: bool = False
    is_local: bool = False  # Whether only the driver's machine can open it.
    has_gaps: bool = False  # Whether a part has been dropped.
    n_items: int = 0
    n_wanted: float = math.inf  # Past so many items, it is not read ahead.
    _fatal: frozenset[Place] = frozenset()
    _n_careful: int = 0
    _crashes: int = 0
    _node_losses: int = 0

    def __lt__(self, other: "Stream") -> bool:
        return self.number < other.number

    @property
    def is_wanted(self) -> bool:
        return self.place is not None and self.n_items < self.n_wanted

    def request(self) -> Read:
        assert self.place
        return Read(self.number, self.content, self.place, self._fatal, self._n_careful > 0)

    def reached(self, place: Place | None) -> None:
        self.place, self._crashes, self._n_careful = place, 0, max(0, self._n_careful - 1)
        if place is None and isinstance(self.content, bytes):
            self.content = b""

    def failed(self, fault: Fault) -> None:
        assert self.place
        if fault.blame is Blame.NODE:
            self._node_losses += 1
            if self._node_losses % NODE_LOSSES_TO_A_CRASH:
                return
        self._n_careful = MOST_ENTRIES
        self._crashes += 1
        if self._crashes == RECORD_TRIES:
            self._fatal |= {self.place}
        elif self._crashes == 2 * RECORD_TRIES:
            raise UserError(f"the workers keep failing as they read the inputs: {fault.message}")
