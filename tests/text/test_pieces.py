import re
import sys
import unicodedata

import pytest

from annotator.text.characters import VISIBLE, Gap, gap_kind
from annotator.text.dictionary import Dictionary, NoDictionary, is_safe
from annotator.text.pieces import cut_chunks

DICTIONARY = Dictionary()


def forms(chunk, analyser=DICTIONARY):
    return [entry.form for _, _, entry, _ in next(cut_chunks([chunk], analyser))]


@pytest.mark.parametrize(
    ("chunk", "expected"),
    [
        ("Czyżby", ["Czyż", "by"]),  # Table 3.2 of the thesis
        ("coś", ["co", "ś"]),
        ("miałem.", ["miał", "em", "."]),
        ("(www.example.org/a_(b)),", ["(", "www.example.org/a_(b)", ")", ","]),
        ("<biuro@example.org>.", ["<", "biuro@example.org", ">", "."]),
        ("za\xadmek", ["zamek"]),
        ("a\ufffdb", ["a", "\ufffd", "b"]),
        ("👍🏽❤️", ["👍🏽", "❤️"]),
        ("\ufeff", []),
    ],
)
def test_finest_split(chunk, expected, capfd):
    assert forms(chunk) == expected
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    "chunk", ["." * 20_000, "1" * 20_000, "1." * 10_000, "biało-" * 20_000, "a" + "\u0301" * 20_000]
)
def test_chunks_that_would_crash_morfeusz(chunk):
    assert unicodedata.normalize("NFD", "".join(forms(chunk))) == unicodedata.normalize("NFD", chunk)


def test_without_a_dictionary():
    assert forms("l'été-2024!", NoDictionary()) == ["l", "'", "été", "-", "2024", "!"]


def test_every_format_control_and_space_character_is_invisible():
    hidden = (chr(code) for code in range(sys.maxunicode + 1))
    text = "".join(c for c in hidden if unicodedata.category(c) in ("Cf", "Cc", "Zs", "Zl", "Zp", "Cs"))
    assert re.findall(VISIBLE, text) == []


@pytest.mark.parametrize(
    ("gap", "kind"),
    [
        (" \t", Gap.SPACE),
        ("\r\n", Gap.LINE),
        ("\u2028", Gap.LINE),
        ("\n \n", Gap.PARAGRAPH),
        ("\r\n\r\n", Gap.PARAGRAPH),
        ("\r\r", Gap.PARAGRAPH),
        ("\u2029", Gap.PARAGRAPH),
        (" " * 20_000 + "\n\n", Gap.PARAGRAPH),
    ],
)
def test_gaps(gap, kind):
    assert gap_kind(gap) == kind


def test_chunks_are_cut_alike_alone_and_together():
    chunks = [
        "10",
        "000",
        "np",
        ".",
        "biało-",
        "czerwony",
        "miał",
        "em",
        "\ufeff",
        "1,",
        "5",
        ":",
        ")",
        "doń",
    ] * 20
    assert list(cut_chunks(chunks, DICTIONARY)) == [next(cut_chunks([chunk], DICTIONARY)) for chunk in chunks]


def test_morfeusz_gives_back_every_character_that_it_may_see():
    """Chunks share a call, so a character that it dropped or changed would shift all that follow."""
    chunks = [f"a{character}" for character in map(chr, range(sys.maxunicode + 1)) if is_safe(character)]
    assert all(edges[-1][1] == 2 for edges in DICTIONARY.edges(chunks))
