"""Rule-derived spines for a gold sentence."""

from annotator.sentences.sentence import Sentence
from annotator.trees.polish import derive_spines


def add_spines(sentence: Sentence) -> None:
    """Raises ValueError unless its PDB-scheme heads form a tree."""
    tokens = sentence.tokens
    spines = derive_spines(
        forms=sentence.column("form"),
        lemmas=[token.lemma or token.form for token in tokens],
        tags=[token.tag or "ign" for token in tokens],
        heads=sentence.column("head"),
        relations=sentence.column("relation"),
    )
    for token, spine in zip(tokens, spines, strict=True):
        token.spine, token.attach_to, token.attach_height = spine
