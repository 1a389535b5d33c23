"""Deciding which of an edited sentence's layers are the user's, checking them, and filling in the rest."""

from collections.abc import Callable, Collection
from dataclasses import replace

from annotator.corpus.tables import columns_with_confidence
from annotator.layers import COLUMNS, PARTS, Layer
from annotator.sentences.sentence import Sentence, Token
from annotator.treebanks.derived import add_spines
from annotator.trees import hybrid
from annotator.trees.entities import OUTSIDE, to_iob2

_WORD_LAYERS: tuple[Layer, ...] = ("tag", "lemma", "upos", "feats", "entities")
_TREE_LAYERS: tuple[Layer, ...] = ("dependencies", "ud")
_NAMES = {"dependencies": "PDB", "ud": "UD"}


class Edit:
    """A file's sentence, whose tokens have their spans, beside the stored sentences that it overlaps.

    Faults are raised as ValueError.
    """

    def __init__(self, sentence: Sentence, stored: list[Sentence], filled: Collection[str]) -> None:
        """`filled` are the columns that the corpus has."""
        self.sentence, self._filled = sentence, filled
        self._old = {token.span: (each, token) for each in stored for token in each.tokens}
        spans = [[token.span for token in each.tokens] for each in (sentence, *stored)]
        self._same = stored[0] if spans[1:] == spans[:1] else None
        self.has_new_spines = self.has_new_tree = False

    def settle(self, main: Layer, annotate: Callable[[], Sentence]) -> list[str]:
        """Complete the sentence, and return the columns that are the user's.

        `main` is the layer in HEAD and DEPREL. `annotate` gives the model's labels for these segments.
        """
        sentence = self.sentence
        self._read_misc()
        given = [layer for layer in _WORD_LAYERS if sentence.has(COLUMNS[layer][0])]
        given += [layer for layer in _TREE_LAYERS if self._gives_tree(layer, is_main=layer == main)]
        held = [layer for layer, columns in COLUMNS.items() if columns[0] in self._filled]
        if extra := [layer for layer in given if layer not in held]:
            raise ValueError(f"the corpus has no layer {extra[0]}: add it first, with `annotator update`")
        has_spines = "spines" in held and "dependencies" in given
        lacking = [layer for layer in held if layer not in given and not (layer == "spines" and has_spines)]
        partial = [layer for layer in given if None in sentence.column(COLUMNS[layer][0])]
        if lacking or partial:
            self._fill(self._same or annotate(), lacking, partial)
        if has_spines:
            self._settle_spines()
            given.append("spines")
        columns = columns_with_confidence(given)
        for token in sentence.tokens:
            for name in filter(
                columns.__contains__, filter(None, (PARTS[each].confidence for each in given))
            ):
                setattr(token, name, 1.0)
        return ["token", *columns, *self._settle_normal()]

    def is_change(self) -> bool:
        names = ["token", "normal", *(name for columns in COLUMNS.values() for name in columns)]
        same = self._same
        return same is None or any(self.sentence.column(name) != same.column(name) for name in names)

    @property
    def keeps_segments(self) -> bool:
        return self._same is not None

    def _read_misc(self) -> None:
        """The export leaves out of MISC the label O, and a spelling that is the token's own."""
        sentence = self.sentence
        has_misc = sentence.has("spine") or (sentence.has("head") and sentence.has("ud_head"))
        if sentence.has("ne") or (has_misc and "ne" in self._filled):
            labels = to_iob2([label or OUTSIDE for label in sentence.column("ne")])
            for token, label in zip(sentence.tokens, labels, strict=True):
                token.ne = label
        for token in sentence.tokens:
            if has_misc and token.span in self._old:
                token.normal = token.normal or token.form
            if token.feats == "_" and "feats" not in self._filled:
                token.feats = None

    def _gives_tree(self, layer: Layer, *, is_main: bool) -> bool:
        """After a change of segments, the tree in MISC is often left as it was. The model remakes it."""
        heads, relations = map(self.sentence.column, COLUMNS[layer])
        if not any(head is not None for head in heads):
            return False
        may_be_stale = not is_main and self._same is None
        try:
            hybrid.top_down(heads)
            if None in relations:
                raise ValueError(f"token {relations.index(None) + 1} has no relation")
        except ValueError as error:
            if not may_be_stale:
                raise ValueError(f"its {_NAMES[layer]} dependencies form no tree: {error}") from error
            self.has_new_tree = True
            return False
        self.has_new_tree |= (is_stale := may_be_stale and self._has_old_numbers(COLUMNS[layer][0]))
        return not is_stale

    def _has_old_numbers(self, column: str) -> bool:
        """Whether some token names its head by the position that the head no longer has."""
        positions = {token.span: position for position, token in enumerate(self.sentence.tokens, 1)}
        for token in self.sentence.tokens:
            stored, old = self._old.get(token.span, (None, None))
            head = getattr(token, column)
            is_same = head and head == getattr(old, column, None)
            if stored and is_same and positions.get(stored.tokens[head - 1].span, head) != head:
                return True
        return False

    def _fill(self, model: Sentence, lacking: list[Layer], partial: list[Layer]) -> None:
        for token, theirs in zip(self.sentence.tokens, model.tokens, strict=True):
            names = columns_with_confidence(lacking)
            names += [COLUMNS[layer][0] for layer in partial if getattr(token, COLUMNS[layer][0]) is None]
            for name in names:
                setattr(token, name, getattr(theirs, name))

    def _settle_spines(self) -> None:
        """Spines that were edited must fit the heads. Others are derived again if the heads have changed."""
        sentence, same = self.sentence, self._same
        is_edited = sentence.has("spine") and any(
            token.span not in self._old or _spine(token) != _spine(self._old[token.span][1])
            for token in sentence.tokens
        )
        if is_edited:
            try:
                encoded = hybrid.encode(sentence.tree())
            except ValueError as error:
                if same:
                    raise ValueError(f"its spines form no tree: {error}") from error
            else:
                spines = zip(encoded.spines, encoded.attach_to, encoded.attach_height, strict=True)
                for token, spine in zip(sentence.tokens, spines, strict=True):
                    token.spine, token.attach_to, token.attach_height = spine
                return
        if same and same.column("head") == sentence.column("head"):
            self._fill(same, ["spines"], [])
        else:
            add_spines(sentence)
            self.has_new_spines = True

    def _settle_normal(self) -> list[str]:
        olds = [
            self._old.get(token.span, (None, replace(token, normal=token.form)))[1]
            for token in self.sentence.tokens
        ]
        for token, old in zip(self.sentence.tokens, olds, strict=True):
            token.normal = token.normal or old.normal
        return ["normal"] if self.sentence.column("normal") != [old.normal for old in olds] else []


def _spine(token: Token) -> tuple[object, ...]:
    return token.spine, token.attach_to, token.attach_height
