"""Kinds of text that break other annotators."""

import unicodedata
from itertools import groupby

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import annotator
from annotator.columns import TOKENS
from annotator.model.splitter import MAX_SENTENCE
from annotator.text import parts
from annotator.text.characters import VISIBLE


@pytest.fixture(scope="module")
def model():
    return annotator.load()


def rows(model, text):
    return model.annotate([text]).to_pylist()


def column(rows, name):
    return [row[name] for row in rows]


def sentences(rows):
    return [list(group) for _, group in groupby(rows, lambda row: (row["doc_id"], row["sentence"]))]


def assert_sound(text, rows):
    """Every visible character is in exactly one segment, and every sentence is a pair of trees."""
    position = 0
    for row in rows:
        assert position <= row["start"] < row["end"]
        assert not VISIBLE.search(text, position, row["start"])
        visible = "".join(VISIBLE.findall(text, row["start"], row["end"]))
        assert "".join(row["token"].split()) == unicodedata.normalize("NFC", visible)
        assert row["lemma"]
        assert 0 <= row["tag_confidence"] <= 1 and 0 <= row["head_confidence"] <= 1
        position = row["end"]
    assert not VISIBLE.search(text, position)
    for number, sentence in enumerate(sentences(rows), 1):
        assert sentence[0]["sentence"] == number
        assert column(sentence, "position") == list(range(1, len(sentence) + 1))
        assert len(sentence) <= MAX_SENTENCE
        for head, relation in [("head", "relation"), ("ud_head", "ud_relation")]:
            heads = column(sentence, head)
            assert heads.count(0) == 1
            assert [row[relation] == "root" for row in sentence] == [value == 0 for value in heads]
            reached = [0]
            for node in reached:
                reached += [child for child, parent in enumerate(heads, 1) if parent == node]
            assert len(reached) == len(sentence) + 1


def test_the_table_has_the_published_columns(model):
    table = model.annotate("Kot śpi.")
    assert table.schema == TOKENS
    assert table["lemma"].to_pylist() == ["kot", "spać", "."]
    assert table["head"].to_pylist() == [2, 0, 2]
    assert table["spine"].to_pylist() == ["NP>N", "ROOT>S>VP>V", "Punct"]
    assert table["attach_to"].to_pylist() == ["S", None, "ROOT"]


def test_person_endings_are_segments(model):
    result = rows(model, "Zgubiliście parasol.")
    assert [
        (row["token"], row["start"], row["end"], row["lemma"], row["space_after"]) for row in result[:2]
    ] == [
        ("Zgubili", 0, 7, "zgubić", False),
        ("ście", 7, 11, "być", True),
    ]


def test_pieces_join_into_segments(model):
    result = rows(model, "Ktoś chciał mi coś powiedzieć.")
    assert column(result, "lemma") == ["ktoś", "chcieć", "ja", "coś", "powiedzieć", "."]


def test_unicode_line_breaks(model):
    result = rows(model, "Zgaś światło.\u2028Jest już późno.\u2029Śpij.")
    assert [(sentence[0]["paragraph"], len(sentence)) for sentence in sentences(result)] == [
        (1, 3),
        (1, 4),
        (2, 2),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffŻółw zjadł źdźbło.",
        "\x96Żółw\x97 zjadł\x00źdźbło.\n  ",
        "Żółw \u200b zjadł\u200b źdź\xadbło.",
        "Żółw\xa0zjadł\r\nźdźbło.\u200e",
        unicodedata.normalize("NFD", "Żółw zjadł źdźbło."),
    ],
)
def test_invisible_differences_change_only_offsets(model, text):
    result, clean = rows(model, text), rows(model, "Żółw zjadł źdźbło.")
    assert_sound(text, result)
    for name in ("token", "lemma", "tag", "head", "sentence"):
        assert column(result, name) == column(clean, name)


def test_empty_documents_keep_their_neighbours_ids(model):
    table = model.annotate(["", "Tak.", " \u200b\n", "Nie."], ids=["a", "b", "c", "d"])
    assert table["doc_id"].to_pylist() == ["b", "b", "d", "d"]
    assert table["sentence"].to_pylist() == [1, 1, 1, 1]
    assert model.annotate([]).schema == model.annotate([""]).schema == TOKENS


def test_homographs(model):
    result = rows(model, "Te damy są głodne, więc damy im obiad.")
    assert [row["lemma"] for row in result if row["token"] == "damy"] == ["dama", "dać"]


def test_digits_and_hyphens_survive_in_lemmas(model):
    result = rows(model, "Mam 30-metrową linę i czarno-białe zdjęcie.")
    assert "".join(column(result, "lemma")) == "mieć30-metrowylinaiczarny-białyzdjęcie."


def test_abbreviations_do_not_end_sentences(model):
    text = "W 2003 r. dr Lis pracował przy ul. Krótkiej. Leczył m.in. psy, koty itd. Potem wyjechał."
    assert [sentence[-2]["token"] for sentence in sentences(rows(model, text))] == [
        "Krótkiej",
        "itd",
        "wyjechał",
    ]


def test_an_address_is_one_segment(model):
    first, _ = sentences(rows(model, "Plan jest na https://a.b.example.org/c/d?e=1&f=2. Sprawdź go."))
    assert column(first, "token")[-2:] == ["https://a.b.example.org/c/d?e=1&f=2", "."]
    assert first[-2]["lemma"] == first[-2]["token"]


@pytest.mark.parametrize(
    "text",
    [
        "wieje wiatr i sypie śnieg, " * 200,
        "pies, który gonił kota, " * 80,
        "Patrz https://example.org/pies" + "🙂" * 3000,
        "Taaa" + "a" * 200_000,
    ],
    ids=["endless sentence", "deep sentence", "emoji", "endless word"],
)
def test_very_long_things(model, text):
    assert_sound(text, rows(model, text))


def test_a_document_is_annotated_alike_in_any_company(model):
    text = "Nie wiem... Może w piątek?! Zobaczymy, co powie dyrektor szkoły"
    others = ["Pada deszcz.", "Nie mam pojęcia, kto to był", "Kto rano wstaje, ten jest niewyspany!"] * 5
    alone = model.annotate([text], ["x"]).to_pylist()
    for place in (0, 7, len(others)):
        texts = [*others[:place], text, *others[place:]]
        together = model.annotate(texts, ["x" if item is text else "y" for item in texts]).to_pylist()
        assert [row for row in together if row["doc_id"] == "x"] == alone


@pytest.mark.parametrize("between", ["\n\n", " "])
def test_a_long_document_is_numbered_across_its_parts(fast, monkeypatch, between):
    text = between.join(["Zaczęło się przedstawienie. Widzowie zamilkli."] * 30)
    whole = rows(fast, text)
    monkeypatch.setattr(parts, "PART_CHARACTERS", 200)
    monkeypatch.setattr("annotator.pipeline.annotator.BLOCK_CHARACTERS", 300)
    assert rows(fast, text) == whole
    assert whole[-1]["sentence"] == 60


def test_the_cache_is_bounded_and_changes_nothing(fast, monkeypatch):
    texts = [f"Numer {number} wygrał." for number in range(200)]
    expected = fast.annotate(texts)
    monkeypatch.setattr(fast._preparer, "_cache_characters", 50)
    monkeypatch.setattr("annotator.pipeline.annotator.BLOCK_CHARACTERS", 100)
    assert fast.annotate(texts) == expected
    assert len(fast._preparer._featuriser.word_cache.entries) < 40


AWKWARD = "aąeś-.,!:/@'1 \n\t\x00\xad\u0301\u0328\u200b\u200d\ufeff\ufe0f\ufffd\u2029\ud800🙂İß\u1100\u1161"


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.text(st.sampled_from(AWKWARD), max_size=30) | st.text(max_size=30))
def test_any_text(fast, text):
    assert_sound(text, rows(fast, text))
