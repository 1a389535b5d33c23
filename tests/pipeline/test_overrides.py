import pickle

import pytest

from annotator.errors import UserError
from annotator.pipeline.annotator import Annotator
from annotator.text.dictionary import Dictionary, analyses_of
from annotator.text.document import Document
from annotator.text.user_analyser import UserAnalyser
from annotator.text.user_dictionary import UserDictionary

WORDS = """
Zbrucku\tZbruck\tsubst:sg:loc:m3
grepa\tgrep\tsubst:sg:gen:m2
grepa\tgrepać\tfin:sg:ter:imperf
szybko\tSZYBKO\tsubst:sg:nom:n:ncol
C++\tC++\tsubst:sg:loc:m3
czarno-białe\tczarno-biały
w.\twiersz
damy\tdama
damy\tdać
Zbrucce\tZbrucka
zrobił\tczynić
co\tCO
https://example.org/a\tadres
"""


@pytest.fixture(scope="module")
def model(fast):
    return Annotator(fast.folder, fast._engine, dictionary=UserDictionary.parse(WORDS))


def words(model, text, *columns):
    return {row["token"]: tuple(row[name] for name in columns) for row in model.annotate(text).to_pylist()}


def lemmas(model, text):
    return model.annotate(text)["lemma"].to_pylist()


def test_upos_and_features_follow_a_forced_tag(model):
    found = words(model, "W Zbrucku biegam szybko.", "lemma", "tag", "upos", "feats", "tag_confidence")
    features = "Animacy=Inan|Case=Loc|Gender=Masc|Number=Sing"
    assert found["Zbrucku"] == ("Zbruck", "subst:sg:loc:m3", "PROPN", features, 1)
    assert found["szybko"] == (
        "SZYBKO",
        "subst:sg:nom:n:ncol",
        "PROPN",
        "Case=Nom|Gender=Neut|Number=Sing",
        1,
    )


def test_the_context_chooses_among_entries(model):
    assert "grep" in lemmas(model, "Nie używam grepa.")
    assert "grepać" in lemmas(model, "On codziennie grepa te pliki.")
    found = lemmas(model, "Te damy są głodne, więc damy im obiad.")
    assert (found[1], found[6]) == ("dama", "dać")


def test_the_network_sees_an_entry(model):
    found = words(model, "On codziennie grepa te pliki.", "head", "ud_relation")
    assert found["grepa"] == (0, "root")


def test_an_entry_with_no_tag_has_those_of_like_words(model):
    (analysis,) = analyses_of(UserAnalyser(Dictionary(), model.dictionary), "Zbrucce")
    assert analysis.lemma == "Zbrucka" and "subst:sg:loc:f" in analysis.reading.tags


def test_a_form_of_several_pieces_is_one_segment(model):
    found = words(model, "Piszę (w C++), mam czarno-białe zdjęcie z https://example.org/a.", "lemma")
    assert found["C++"] == ("C++",)
    assert found["czarno-białe"] == ("czarno-biały",)
    assert found["https://example.org/a"] == ("adres",)


def test_an_abbreviation_needs_its_full_stop(model):
    assert lemmas(model, "Zob. w. 5 w tomie")[2:6] == ["wiersz", ".", "5", "w"]


def test_an_entry_is_for_a_whole_segment(model):
    assert lemmas(model, "Zrobiłem coś.") == ["czynić", "być", "coś", "."]


def test_given_tokens(model):
    (batch,) = model.stream([Document("1", "Zrobiłem to w C++", [[(0, 8), (9, 11), (12, 13), (14, 17)]])])
    assert batch["lemma"].to_pylist() == ["czynić", "to", "w", "C++"]


def test_other_words_are_left_alone(model, fast):
    text = "Ktoś kupił m.in. biało-czerwoną flagę za 5 zł."
    assert model.annotate(text) == fast.annotate(text)


def test_pickling_keeps_the_dictionary(model):
    assert lemmas(pickle.loads(pickle.dumps(model)), "w Zbrucku szybko") == ["w", "Zbruck", "SZYBKO"]


def test_an_unknown_tag_is_refused(fast):
    with pytest.raises(UserError, match=r"my\.tsv, line 1: unknown tag 'NOUN'"):
        Annotator(fast.folder, fast._engine, dictionary=UserDictionary.parse("a\tb\tNOUN", "my.tsv"))
