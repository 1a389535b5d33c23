"""A piece's subwords."""

import json
from itertools import chain

import numpy as np
from tokenizers import Tokenizer

from annotator.kernels.preparing import Unigram

MAX_SUBWORDS = 8

_WORD_START = "▁"
_METASPACE = {"type": "Metaspace", "replacement": _WORD_START, "prepend_scheme": "always", "split": True}
_AT_SPACES = (_METASPACE, {"type": "Sequence", "pretokenizers": [{"type": "WhitespaceSplit"}, _METASPACE]})
_END_OF_LATIN = "\u0250"


class Subwords:
    def __init__(self, tokenizer: Tokenizer | None) -> None:
        self._tokenizer = tokenizer
        self._unigram = _unigram_of(tokenizer) if tokenizer else None
        self._word_start = tokenizer.token_to_id(_WORD_START) if tokenizer else None

    def split(self, forms: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """The forms' subwords end to end, and how many each has: up to `MAX_SUBWORDS`, from its two ends."""
        subwords = list(map(self._split, forms))
        lengths = np.fromiter(map(len, subwords), np.int64, len(subwords))
        return np.fromiter(chain.from_iterable(subwords), np.int32), lengths

    def _split(self, form: str) -> list[int]:
        if self._tokenizer is None:
            return [0]
        ids = self._unigram.split(form) if self._unigram else None
        if ids is None:
            ids = self._tokenizer.encode(form, add_special_tokens=False).ids or [0]
        # SentencePiece puts a bare word-start mark before punctuation. It says nothing of the piece.
        if ids[0] == self._word_start and len(ids) > 1:
            del ids[0]
        if len(ids) > MAX_SUBWORDS:
            del ids[MAX_SUBWORDS // 2 : -MAX_SUBWORDS // 2]
        return ids


def _unigram_of(tokenizer: Tokenizer) -> Unigram | None:
    """A tokenizer of XLM-R's kind, several times as fast, for the words that reach its model as they are."""
    settings, normaliser = json.loads(tokenizer.to_str()), tokenizer.normalizer

    def is_plain(character: str) -> bool:
        is_kept = character.isalnum() and character < _END_OF_LATIN
        is_kept = is_kept and (normaliser is None or normaliser.normalize_str(character) == character)
        return is_kept and tokenizer.token_to_id(character) is not None

    is_of_that_kind = (
        settings["model"]["type"] == "Unigram"
        and (normaliser is None or settings["normalizer"]["type"] == "Precompiled")
        and settings["pre_tokenizer"] in _AT_SPACES
        and not (settings["truncation"] or settings["padding"])
        and not any(token["content"].isalnum() or token["normalized"] for token in settings["added_tokens"])
        and tokenizer.token_to_id(_WORD_START) is not None
    )
    return Unigram(settings["model"]["vocab"], _WORD_START, is_plain) if is_of_that_kind else None
