"""The kernels of the prepare stage, each against the plain way to the same result."""

import random
import re
import sys

import numpy as np
import pytest

from annotator.kernels.preparing import Scanner, StringTable, can_read_in_place, running_sums, summed_rows
from annotator.text.characters import GAP, gap_kind
from annotator.text.chunks import ChunkTable
from annotator.text.dictionary import Dictionary, NoDictionary
from annotator.text.layout import marks

BITS = [*"  \n\r\t\0,,.:;)[]<>^*xDŻł1²\xad\xa0\u200b\u2029\ud800😀\U000e0020", "ot.1", "<br>", "[1]", ", "]


def random_texts():
    chance = random.Random(0)
    return ["".join(chance.choices(BITS, k=chance.randrange(30))) for _ in range(500)]


@pytest.mark.parametrize(
    "name", ["EMOJI", "EMOTICON", "NOTE_IN_BRACKETS", "RAISED_NOTE", "FLAT_NOTE", "LINE_BREAK_TAG"]
)
def test_a_scanner_finds_what_its_pattern_does(name):
    pattern, texts = getattr(marks, name), random_texts()
    expected = [[match.span() for match in pattern.finditer(text)] for text in texts]
    scanner = Scanner(pattern)
    assert any(expected)
    assert [[match.span() for match in scanner.matches(text)] for text in texts] == expected


@pytest.mark.parametrize("pattern", ["a[bc]", "[ab]?c", "[ab]*c", "[ab]{0,2}c"])
def test_a_scanner_needs_a_first_class(pattern):
    with pytest.raises(ValueError, match="does not start with a class"):
        Scanner(re.compile(pattern))


def test_a_string_table_numbers_strings_as_a_dict_would():
    table, numbers, texts = StringTable(), {}, random_texts()
    for first in range(0, len(texts), 50):
        added = texts[first : first + 50]
        table.extend(added)
        numbers.update(zip(added, range(first, first + 50), strict=True))
        assert table.numbers(texts).tolist() == [numbers.get(text, -1) for text in texts]
    assert table.numbers([]).tolist() == []
    with pytest.raises(IndexError):
        table.numbers_in("kot", np.array([1]), np.array([4]))


def test_chunks_end_at_gaps_cuts_and_final_commas():
    chunk_end = re.compile(rf"{GAP.pattern[:-1]}|(?=,\s)(?<=[a-zł]))")
    table, numbers = ChunkTable(NoDictionary()), {}
    for text in random_texts():
        cut = len(text) // 2
        items = ["", *chunk_end.split(text[:cut]), "", *chunk_end.split(text[cut:])]
        chunks = table.chunks(text, [0, cut, len(text)])
        assert [text[start:end] for start, end in zip(chunks.start, chunks.end, strict=True)] == items[1::2]
        assert chunks.gap.tolist() == list(map(gap_kind, items[::2]))
        assert chunks.number.tolist() == [numbers.setdefault(chunk, len(numbers)) for chunk in items[1::2]]


def test_morfeusz_is_read_alike_in_place_and_through_its_binding():
    chunks = ["miałem", "Konstantynopolitańczykowianeczka,", ":)", "xqz", "a", "biało-czerwony", "😀", "np."]
    dictionary = Dictionary()
    assert dictionary.reads_in_place or sys.platform != "linux"
    graphs = dictionary.edges(chunks)
    dictionary.reads_in_place = False
    assert dictionary.edges(chunks) == graphs
    assert {(start, end, item.lemma) for start, end, item in graphs[0]} == {
        (0, 4, "mieć"),
        (4, 6, "być"),
        (0, 6, "miał"),
    }


def test_results_that_are_laid_out_otherwise_are_not_read_in_place():
    import morfeusz2

    assert not can_read_in_place(morfeusz2.StringsList(["kot"]))


def test_sums_of_rows():
    chance = np.random.default_rng(0)
    table, rows = chance.random((9, 5), np.float32), chance.integers(0, 9, (20, 3), np.int32)
    assert (summed_rows(table, rows) == table[rows[:, 0]] + table[rows[:, 1]] + table[rows[:, 2]]).all()
    assert (running_sums(table[:, :2])[1:] == np.cumsum(table[:, :2], 0, np.float64)).all()
    with pytest.raises(IndexError):
        summed_rows(table, rows + 9)
