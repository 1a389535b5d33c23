"""Puts a user's entries into the dictionary's graphs, so that the network sees them as analyses."""

from functools import cache
from itertools import combinations

from annotator.text.dictionary import Analyser, Analysis, Edge, Reading
from annotator.text.tagset import DOTTED
from annotator.text.unknown.analogies import tags_for
from annotator.text.user_dictionary import UserDictionary, UserWord


class UserAnalyser:
    """An entry's form is one piece wherever it stands as a whole word, and has no analyses but the user's."""

    def __init__(self, analyser: Analyser, dictionary: UserDictionary) -> None:
        self._analyser = analyser
        self.dictionary = dictionary
        self.is_polish = analyser.is_polish

    def edges(self, chunks: list[str]) -> list[list[Edge]]:
        graphs = self._analyser.edges(chunks)
        return [self._with_entries(chunk, graph) for chunk, graph in zip(chunks, graphs, strict=True)]

    def _with_entries(self, chunk: str, graph: list[Edge]) -> list[Edge]:
        spans = {edge[:2] for edge in graph}
        nodes = sorted({start for start, _ in spans} | {len(chunk)})
        matches = [
            (start, end, words)
            for start, end in combinations(nodes, 2)
            if end - start <= self.dictionary.longest
            if (words := self.dictionary.words(chunk[start:end]))
        ]
        taken: set[int] = set()
        for start, end, words in sorted(matches, key=lambda match: (match[0] - match[1], match[0])):
            is_word = not _inside_word(chunk, start) and not _inside_word(chunk, end)
            if taken.intersection(range(start, end)) or not (is_word or (start, end) in spans):
                continue
            taken.update(range(start, end))
            if (start, end) not in spans and end - 1 in nodes and all(map(is_abbreviation, words)):
                end -= 1
                words = [word._replace(tag=DOTTED) for word in words]
                graph = [edge for edge in graph if edge[0] != end or edge[1] == end + 1]
            known = [item for *span, item in graph if item and span == [start, end]]
            # Within a word, as `co` is in `coś`, the longer segments stay on offer.
            graph = [
                edge
                for edge in graph
                if (edge[1] <= start or edge[0] >= end) or (not is_word and edge[:2] != (start, end))
            ]
            analyses = [item for word in words for item in self._analyses(word, known)]
            graph += [(start, end, item) for item in analyses] or [(start, end, None)]
        return sorted(graph, key=lambda edge: edge[:2]) if taken else graph

    def _analyses(self, word: UserWord, known: list[Analysis]) -> list[Analysis]:
        """With no tag, it takes the dictionary's for that lemma, else for any, else those of like words."""
        if known and not word.tag:
            same = [item for item in known if item.lemma == word.lemma]
            return [Analysis(word.lemma, item.reading) for item in same or known]
        tags: tuple[str, ...] = (word.tag,) if word.tag else ()
        if not tags and self.is_polish:
            tags = tags_for(word.form, word.lemma)
        return [Analysis(word.lemma, _reading(tags, is_name=word.lemma[0].isupper()))] if tags else []


def is_abbreviation(word: UserWord) -> bool:
    """An entry such as `zm.`, whose full stop is a segment of its own."""
    return word.form.endswith(".") and word.form[-2:-1].isalpha() and word.tag in ("", DOTTED)


def _inside_word(chunk: str, offset: int) -> bool:
    return 0 < offset < len(chunk) and chunk[offset - 1 : offset + 1].isalnum()


@cache
def _reading(tags: tuple[str, ...], *, is_name: bool) -> Reading:
    """What kind of name it is, the network must tell from the context."""
    is_common_noun = not is_name and any(tag.startswith("subst") for tag in tags)
    return Reading(tags, ("nazwa_pospolita",) if is_common_noun else (), rank=0)
