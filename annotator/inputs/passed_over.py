"""Reports the files that hold no documents of their own, without filling `rejected/` with them."""

from collections import Counter
from collections.abc import Callable, Iterator

from annotator.inputs.names import TEI_HEADER, is_hidden, is_tei_part
from annotator.inputs.records import storable
from annotator.plumbing.terminal import as_plain_text


class PassedOver:
    """Counts the hidden files and the stand-off annotation in one folder or archive."""

    def __init__(self, exists: Callable[[str], bool]) -> None:
        self._exists = exists
        self._counts: Counter[str] = Counter()
        self._examples: dict[str, str] = {}

    def takes(self, name: str) -> bool:
        """Whether the file at this relative path is not to be read by itself."""
        if is_hidden(name):
            kind = "hidden files"
        elif not is_tei_part(name, self._exists):
            return False
        elif name.endswith(TEI_HEADER):
            return True  # It is read, with its text.
        else:
            kind = "files of stand-off annotation"
        self._counts[kind] += 1
        self._examples.setdefault(kind, name)
        return True

    def warnings(self, place: str) -> Iterator[str]:
        """One line for each kind."""
        for kind, count in self._counts.items():
            message = f"{place}: {kind} are not read: {count:,}, such as {self._examples[kind]}"
            yield as_plain_text(storable(message))
