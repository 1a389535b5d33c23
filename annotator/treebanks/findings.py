"""What reading or converting a treebank had to leave out or change."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from annotator.errors import UserError


@dataclass
class Findings:
    """With `strict`, the first fault is raised and not listed."""

    strict: bool = False
    faults: list[UserError] = field(default_factory=list)
    """One for each sentence or file that was left out."""
    counts: Counter[str] = field(default_factory=Counter)
    """Each kind of change, in words for the user, and how often it was made."""

    def add(self, fault: UserError) -> None:
        if self.strict:
            raise fault
        self.faults.append(fault)

    def count(self, change: str, times: int = 1) -> None:
        if times:
            self.counts[change] += times

    @contextmanager
    def catching(self, place: str) -> Iterator[None]:
        """A ValueError within is a fault of the sentence at `place`."""
        try:
            yield
        except ValueError as error:
            self.add(UserError(f"{place}: {error}"))

    def changes(self) -> list[str]:
        return [f"{times:,} {change}" for change, times in self.counts.items()]
