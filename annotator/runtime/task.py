"""One shard's way through the workers, and the search for a record that crashes them.

A shard that has crashed its worker twice is tried a document at a time. A document that crashes three
workers in a row is rejected, provided that a harmless sentence then passes: a broken installation must
stop the job, not reject the corpus.
"""

from typing import cast

from annotator.corpus.layout import CRASHED
from annotator.corpus.shard_input import ShardInput
from annotator.errors import UserError
from annotator.inputs import Record, Reject
from annotator.runtime.worker import Annotate, Blame, Fault, Probe, Request
from annotator.text.document import Document

SHARD_TRIES = 2
RECORD_TRIES = 3
SEARCHES = 2
# Nodes are preempted for reasons of their own, yet a record that takes its node down must be found too.
NODE_LOSSES_TO_A_CRASH = 5

_CONTROL = Document("control", "To jest zwykłe zdanie.")


class ShardFailed(UserError):
    """A shard keeps crashing, and has no record that may be rejected for it."""


class Task:
    def __init__(self, shard: ShardInput) -> None:
        self.shard = shard
        self._suspects: list[tuple[int, Document]] = []  # Yet to be tried alone, the next one last.
        self._crashes = 0  # Of the shard or, during a search, of the next suspect.
        self._searches = 0
        self._node_losses = 0
        self._fault: Fault | None = None

    @property
    def must_run_alone(self) -> bool:
        """Whether to try a suspect while no other shard runs: any worker's batch may crash an encoder."""
        return bool(self._suspects and self._crashes and self._fault and self._fault.blame is Blame.ENCODER)

    def request(self) -> Request:
        if not self._suspects:
            return Annotate(self.shard, alone=self._searches > 0)
        return Probe(
            self._suspects[-1][1] if self._crashes < RECORD_TRIES else _CONTROL, self.shard.dictionary
        )

    def passed(self) -> Reject | None:
        """Note that a probe ended well. Returns the reject if that settles a suspect's guilt."""
        (index, _), crashes = self._suspects.pop(), self._crashes
        self._crashes = 0
        if crashes < RECORD_TRIES or not self._fault:
            return None
        self.shard.reject(index, CRASHED, f"it failed {RECORD_TRIES} times on its own: {self._fault.message}")
        return cast(Reject, self.shard.items[index])

    def failed(self, fault: Fault) -> None:
        if fault.blame is Blame.NODE:
            self._node_losses += 1
            if self._node_losses % NODE_LOSSES_TO_A_CRASH:
                return
        self._crashes += 1
        if self._crashes <= RECORD_TRIES:  # Later ones are the control's.
            self._fault = fault
        if self._suspects:
            if self._crashes >= 2 * RECORD_TRIES:
                raise UserError(f"the workers can't annotate even a plain sentence: {fault.message}")
        elif self._crashes >= SHARD_TRIES:
            if self._searches >= SEARCHES:
                raise ShardFailed(f"shard {self.shard.number} keeps failing: {fault.message}")
            items = enumerate(self.shard.items)
            self._suspects = [(index, item.document) for index, item in items if isinstance(item, Record)][
                ::-1
            ]
            self._searches += 1
            self._crashes = 0
