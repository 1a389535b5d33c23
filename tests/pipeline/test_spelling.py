"""Text as people write it: `token` keeps what was written, and `normal` has what was meant."""

import unicodedata
from itertools import groupby

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.text.characters import VISIBLE
from annotator.text.document import Document

LABELS = ["sentence", "normal", "lemma", "tag", "head", "relation", "ud_head", "ne"]


def rows(model, document):
    return pa.Table.from_batches(model.stream([document])).to_pylist()


def given_again(text, result):
    sentences = groupby(result, lambda row: row["sentence"])
    return Document("1", text, [[(row["start"], row["end"]) for row in own] for _, own in sentences])


@pytest.mark.parametrize(
    ("text", "written", "token", "normal", "lemma"),
    [
        (
            "Spotkanie przedsta-\nwicieli gmin.",
            "przedsta-\nwicieli",
            "przedsta-wicieli",
            "przedstawicieli",
            "przedstawiciel",
        ),
        ("To bardzo cieka- \r\n wa książka.", "cieka- \r\n wa", "cieka-wa", "ciekawa", "ciekawy"),
        ("Bawią się w ogro¬\ndzie.", "ogro¬\ndzie", "ogro¬dzie", "ogrodzie", "ogród"),
        ("Bawią się w ogro\xad\ndzie.", "ogro\xad\ndzie", "ogrodzie", "ogrodzie", "ogród"),
        ("Nie było konﬂiktu.", "konﬂiktu", "konﬂiktu", "konfliktu", "konflikt"),
        ("Mam list z ZUS‑u.", "ZUS‑u", "ZUS‑u", "ZUS-u", "ZUS"),
        ("Zebrano 12\xa0500 podpisów.", "12\xa0500", "12\xa0500", "12500", "12500"),
        ("Zebrano 12\n000 podpisów.", "12\n000", "12 000", "12000", "12000"),
        ("Mieszkanie ma 48m2.", "m2", "m2", "m²", "metr_kwadratowy"),
        ("To kr&oacute;l Polski.", "kr&oacute;l", "kr&oacute;l", "król", "król"),
        ("Czy był(a) Pan(i) w domu?", "był(a)", "był(a)", "był", "być"),
        ("Wiem, ze oni sa w szkole.", "ze", "ze", "że", "że"),
        ("Ta teorya powstała we Francyi.", "Francyi", "Francyi", "Francji", "Francja"),
        ("Nie wiem, o czem mówić.", "czem", "czem", "czym", "co"),
        ("To jest ksiaz\u0307ka, ktora czytam.", "ksiaz\u0307ka", "ksiażka", "książka", "książka"),
    ],
)
def test_a_segment_has_both_spellings(fast, text, written, token, normal, lemma):
    start = text.index(written)
    row = next(row for row in fast.annotate(text).to_pylist() if row["start"] == start)
    assert (row["end"] - start, row["token"], row["normal"], row["lemma"]) == (
        len(written),
        token,
        normal,
        lemma,
    )


@pytest.mark.parametrize(
    "text",
    [
        "Wczoraj kupilem w Lodzi piekna ksiazke o ofierze, ktora przezyla wojne.",
        "Wczo-\nraj kupi-\nłem w Łodzi piękną książkę o oﬁerze, która przeżyła wojnę.",
        '<p>Wczoraj <b>kupiłem</b> w&nbsp;Łodzi <a href="/a">piękną</a> książkę o ofierze, '
        "kt&oacute;ra przeżyła wojnę.</p>",
    ],
)
def test_it_is_annotated_as_the_clean_text(fast, text):
    clean = fast.annotate("Wczoraj kupiłem w Łodzi piękną książkę o ofierze, która przeżyła wojnę.")
    assert clean["normal"] == clean["token"]
    assert fast.annotate(text).select(LABELS) == clean.select(LABELS)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Dzięki @jan_testowy i @ola.99!", "Dzięki @jan_testowy i @ola.99 !"),
        ("Jadę (#wakacje2024#żagle).", "Jadę ( #wakacje2024 #żagle ) ."),
        ("Pisał o tym kronikarz¹ z Krakowa12.", "Pisał o tym kronikarz ¹ z Krakowa 12 ."),
        ("Teza budzi spory.12", "Teza budzi spory . 12"),
        ("Jest super😍😍 w🇵🇱 <3", "Jest super 😍 😍 w 🇵🇱 <3"),
        ("O 12:30 wlał 5l, a w 2020r. 3x więcej.", "O 12:30 wlał 5 l , a w 2020 r . 3 x więcej ."),
        ("Dzień dobry<br/>witam.", "Dzień dobry witam ."),
        (
            "Są [tu](https://x.org/a_(b)),[tam](https://x.org/b).",
            "Są [ tu ] ( https://x.org/a_(b) ) , [ tam ] ( https://x.org/b ) .",
        ),
        ("Zobacz [https://a.org](https://b.org).", "Zobacz [ https://a.org ] ( https://b.org ) ."),
        ("Mam dość Apple’a i Facebook-u.", "Mam dość Apple’a i Facebook-u ."),
        ("Czy Pan/Pani chciał(a)by to?", "Czy Pan / Pani chciał(a) by to ?"),
    ],
)
def test_segments(fast, text, tokens):
    assert fast.annotate(text)["token"].to_pylist() == tokens.split()


def test_given_tokens_are_kept_and_get_their_normal_spelling(fast):
    tokens = ["Kupil", "em", "35", "000", "ksiazek", "<b>", "i", "byl", "(", "a", ")", "zly"]
    text = "Kupilem 35 000 ksiazek <b> i byl(a) zly"
    spans, end = [], 0
    for token in tokens:
        start = text.index(token, end)
        spans.append((start, end := start + len(token)))
    result = rows(fast, Document("1", text, [spans]))
    assert [(row["token"], (row["start"], row["end"])) for row in result] == list(
        zip(tokens, spans, strict=True)
    )
    assert [row["normal"] for row in result[:5]] == ["Kupił", "em", "35", "000", "książek"]


def test_a_document_is_spelt_alike_in_any_company(fast):
    texts = [
        "Ten sad jest stary",
        "ze nie mozna tego zrobic",
        "Sonya i Marya",
        "Ta teorya, przedsta-",
        "\nwiciel 35",
        " 000",
    ]
    together = fast.annotate(texts).drop_columns("doc_id")
    assert together == pa.concat_tables(fast.annotate(text) for text in texts).drop_columns("doc_id")


SCRAPS = [
    *(
        "byl",
        "em",
        "ze",
        "sie",
        "czem",
        "módz",
        "wogóle",
        "biało",
        "czerwony",
        "je\u0301j",
        "ﬁ",
        "ZUS",
        "u",
        "m2",
    ),
    *(
        " ",
        "\n",
        "-\n",
        "-",
        "¬",
        "\xad",
        "’",
        "‑",
        ",",
        ".",
        "(a)",
        "/am",
        "35",
        " 000",
        "¹",
        "#",
        "😍",
        "\ufdd0",
    ),
    *("<b>", "<br>", "&nbsp;", "&oacute;", "&amp;", "&shy;", "&#769;", "&#0;"),
]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(SCRAPS), max_size=12).map("".join))
def test_tokens_spell_their_spans_and_can_be_given_again(fast, text):
    result = fast.annotate(text).to_pylist()
    for row in result:
        written = "".join(VISIBLE.findall(text, row["start"], row["end"]))
        assert row["token"].replace(" ", "") == unicodedata.normalize("NFC", written)
        assert row["normal"] and "\ufdd0" not in row["normal"]
    if result:
        places = ("start", "end", "token", "sentence")
        again = rows(fast, given_again(text, result))
        assert [[row[name] for name in places] for row in again] == [
            [row[name] for name in places] for row in result
        ]
