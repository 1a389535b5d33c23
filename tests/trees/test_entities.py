from itertools import product

import numpy as np
import pytest
from support import SHARED, needs_shared

from annotator.treebanks.reading import read_treebank
from annotator.trees.entities import Entity, EntityDecoder, to_iob2, to_labels, to_spans, transitions

LABELS = ["O", "B-a", "I-a", "B-b", "I-b", "B-a|B-b", "I-a|B-b", "I-a|I-b", "I-a|I-a", "B-a|I-b"]


def is_well_formed(labels):
    return to_labels(to_spans(labels), len(labels)) == list(labels)


def test_a_parent_continues_while_its_children_change():
    labels = ["B-persName|B-persName.forename", "I-persName|B-persName.surname", "O", "B-date", "B-date"]
    spans = [(0, 2, "persName", 0), (0, 1, "persName.forename", 1), (1, 2, "persName.surname", 1)]
    assert to_spans(labels) == [*spans, (3, 4, "date", 0), (4, 5, "date", 0)]
    assert is_well_formed(labels)


def test_a_type_goes_outside_its_subtype():
    assert to_labels([(0, 1, "persName.surname"), (0, 1, "persName")], 1) == ["B-persName|B-persName.surname"]


def test_a_stray_continuation_begins_an_entity():
    assert to_spans(["I-a", "I-b|I-a", None]) == [Entity(0, 1, "a"), Entity(1, 2, "b"), Entity(1, 2, "a", 1)]


def test_crossing_entities_are_nested():
    assert to_labels([(0, 2, "a"), (1, 3, "b")], 3) == ["B-a", "I-a|B-b", "I-a|I-b"]


def test_a_label_in_another_scheme_is_refused():
    with pytest.raises(ValueError, match="not an IOB2 label"):
        to_spans(["S-PER"])


def test_transitions_allow_exactly_the_well_formed_sequences():
    allowed, allowed_first = transitions(LABELS)
    for a, b, c in product(range(len(LABELS)), repeat=3):
        valid = allowed_first[a] and allowed[a, b] and allowed[b, c]
        assert valid == is_well_formed([LABELS[a], LABELS[b], LABELS[c]])


@needs_shared
def test_nkjp_labels_survive_the_round_trip():
    sentences = list(read_treebank(SHARED / "data/gold/nkjp/dev.conllup.zst"))
    assert sentences
    assert all(is_well_formed([token.ne for token in sentence.tokens]) for sentence in sentences)


@pytest.mark.parametrize("values", [np.linspace(-9, 0, 100), [0, 1], [np.nan, np.inf, -np.inf, 0, -1.5]])
def test_viterbi_matches_exhaustive_search(values):
    random = np.random.default_rng(0)
    offsets = np.cumsum([0, *random.integers(0, 5, 80)])
    ids = np.array(
        [random.permutation([0, *random.choice(range(1, 10), 3, replace=False)]) for _ in range(offsets[-1])]
    )
    scores = random.choice(values, ids.shape).astype(np.float32)
    scores.flags.writeable = False
    chosen = EntityDecoder(LABELS).decode(scores, ids, offsets)
    finite = np.nan_to_num(scores.astype(float), nan=-1e9, posinf=1e9, neginf=-1e9)
    for rows in np.split(np.arange(len(ids)), offsets[1:-1]):
        totals = {
            path: sum(finite[row][ids[row] == label][0] for row, label in zip(rows, path, strict=True))
            for path in product(*ids[rows].tolist())
            if is_well_formed([LABELS[label] for label in path])
        }
        assert totals[tuple(chosen[rows])] == pytest.approx(max(totals.values()), abs=1e-4, rel=0)


@pytest.mark.parametrize(("label", "message"), [(2, "no well-formed"), (10, "out of range")])
def test_candidates_that_cannot_be_decoded_are_refused(label, message):
    with pytest.raises(ValueError, match=message):
        EntityDecoder(LABELS).decode(np.zeros((1, 1)), np.array([[label]]), np.array([0, 1]))


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("I-X I-X B-X o I-Y", "B-X I-X B-X O B-Y"),
        ("S-X E-X I-X l-X U-X", "B-X B-X B-X I-X B-X"),
        ("B-X|S-Y E-X|I-Y B-X|I-Y", "B-X|B-Y I-X|B-Y B-X|B-Y"),
    ],
)
def test_any_spelling_becomes_well_formed_iob2(labels, expected):
    assert to_iob2(labels.split()) == expected.split()
