"""The sentences that a quick model is least sure of. A slow teacher's time is best spent on those."""

from collections.abc import Iterable, Iterator

import numpy as np

from annotator.errors import UserError
from annotator.model.engine import Engine
from annotator.model.folder import ModelFolder
from annotator.pipeline.annotator import Annotator
from annotator.sentences.sentence import Sentence
from annotator.sentences.table import starts_of, to_sentences, whole_sentences
from annotator.text.document import Document
from annotator.text.layout.marks import DASHES
from annotator.training.data.rivals import SHARE, WHOLE, RivalFinder

ENTITY_WEIGHT = 8
"""Of a doubt about an entity, beside one about a head. Few words are names."""
LENGTHS = range(5, 46)
_LENGTH_PRIOR = 3  # Or one doubtful word would put a short sentence first.


def hardest_sentences(
    documents: Iterable[Document], folder: ModelFolder, engine: Engine, n_segments: int, *, for_entities: bool
) -> list[Document]:
    """Distinct sentences, the hardest first, with about so many segments in all."""
    if "dependencies" not in folder.card.layers:
        raise UserError(f"{folder.card.name} can't choose the hardest sentences, as it has no dependencies")
    found = {
        sentence.text: (doubt, len(sentence.tokens))
        for sentence, doubt in _doubts(documents, folder, engine, for_entities)
        if _is_prose(sentence)
    }
    texts = sorted(found, key=lambda text: -found[text][0])
    n_kept = np.searchsorted(np.cumsum([found[text][1] for text in texts]), n_segments, "right")
    return [Document("", text) for text in texts[:n_kept]]


def _doubts(
    documents: Iterable[Document], folder: ModelFolder, engine: Engine, for_entities: bool
) -> Iterator[tuple[Sentence, float]]:
    finder = RivalFinder(engine, folder.vocabulary.labels)
    for rows in whole_sentences(map(finder.with_rivals, Annotator(folder, finder).stream(documents))):
        doubts = 1 - np.asarray(rows["head_confidence"])
        if for_entities and "entities" in folder.card.layers:
            doubts = doubts + ENTITY_WEIGHT * np.asarray(rows["ne" + SHARE]) / WHOLE
        sums = np.add.reduceat(doubts, starts_of(rows)).tolist()
        for sentence, total in zip(to_sentences(rows, ["tag"]), sums, strict=True):
            yield sentence, total / (len(sentence.tokens) + _LENGTH_PRIOR)


def _is_prose(sentence: Sentence) -> bool:
    """Scraps, tables and foreign text are doubtful too, and teach little."""
    tokens, text = sentence.tokens, sentence.text.strip()
    return (
        len(tokens) in LENGTHS
        and sum((token.tag or "").startswith(("ign", "xx")) for token in tokens) < 0.08 * len(tokens)
        and sum(token.form.isalpha() for token in tokens) > 0.6 * len(tokens)
        and (text[0].isupper() or text[0] in DASHES + '„"')
        and text[-1] in '.?!"”'
    )
