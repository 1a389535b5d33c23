import pickle

import pytest
from exports_support import CAT, HOUSE, document, make_corpus
from lxml import etree
from support import ROOT

import annotator
from annotator.errors import UserError


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    first = [document("a", [[HOUSE, CAT], [CAT]], {"year": 2017}), document("empty", [])]
    folder = tmp_path_factory.mktemp("objects") / "corpus"
    return annotator.open(make_corpus(folder, [first, [document("b", [[CAT]], {"year": 1999})]]))


def texts(items):
    return [item.text for item in items]


def test_tokens_are_linked_in_both_schemes(corpus):
    sentence = corpus["a"].sentences[1]
    jan, kowalski, ma, kota, stop = sentence
    assert (sentence.text, sentence.number, sentence.root) == ("Jan Kowalski ma kota.", 2, ma)
    assert (kota.lemma, kota.relation, kota.head, kowalski.ud_head) == ("kot", "obj", ma, jan)
    assert ma.head is ma
    assert ma.children == ma.ud_children == [jan, kota, stop]
    assert jan.subtree == [jan, kowalski]


def test_entities_nest_and_constituents_may_have_gaps(corpus):
    house, cat, _ = corpus["a"].sentences
    assert [(entity.type, entity.text) for entity in cat.entities] == [
        ("persName", "Jan Kowalski"),
        ("persName.forename", "Jan"),
        ("persName.surname", "Kowalski"),
    ]
    assert cat.entities[0].base == "Jan Kowalski"
    (phrase,) = [item for item in house.constituents if item.category == "NP"]
    assert (phrase.text, phrase.head.text, phrase.parent.category) == ("Nowy dom", "dom", "VP")
    assert [child.category for child in phrase.children] == ["AdjP", "N"]


def test_a_corpus_is_a_collection_of_documents(corpus):
    assert len(corpus) == 3
    assert [(each.id, len(each)) for each in corpus] == [("a", 15), ("empty", 0), ("b", 5)]
    assert [each.metadata for each in corpus.documents("year=1999")] == [{"year": 1999}]
    assert "b" in corpus
    assert "c" not in corpus
    assert corpus["empty"].entities == corpus["empty"].sentences == []
    with pytest.raises(KeyError):
        corpus["c"]
    with pytest.raises(UserError, match="no document has the field 'yaer'"):
        list(corpus.documents("yaer=1"))


def test_a_corpus_of_format_1_gives_the_same_objects():
    folder = ROOT / "tests" / "corpus" / "format_1"
    documents = list(annotator.open(folder / "corpus"))
    assert any(each.tokens for each in documents)
    for each in documents:
        assert all(each.text[token.start : token.end] for token in each)
        assert all(token.normal == token.text for token in each)
        assert all(entity.base for entity in each.entities)


def test_a_model_gives_a_document_over_its_own_rows(fast):
    text = "Anna Nowak mieszka w Krakowie. Kot śpi."
    found = fast(text)
    assert found.table == fast.annotate(text)
    assert texts(found.sentences) == ["Anna Nowak mieszka w Krakowie.", "Kot śpi."]
    assert ("placeName.settlement", "Kraków") in [(entity.type, entity.base) for entity in found.entities]
    assert [text[token.start : token.end] for token in found] == texts(found.tokens)
    assert found[-2].head is found[-2]
    assert [len(each) for each in fast.pipe(["Kot śpi.", "", "Tak"])] == [3, 0, 1]
    assert texts(pickle.loads(pickle.dumps(fast))("Kot śpi.")) == ["Kot", "śpi", "."]
    assert texts(pickle.loads(pickle.dumps(found))) == texts(found)


def test_given_tokens_stay_as_they_are(fast):
    tokens = ["Zrobiłem", "to", "w", "Nowym Jorku", ".", "Tak"]
    (sentence,) = fast(tokens).sentences
    assert texts(sentence) == tokens
    assert sentence[0].lemma == "zrobić"
    assert texts(fast([["Kot", "śpi", "."], ["Pies", "też"]]).sentences) == ["Kot śpi.", "Pies też"]
    assert len(fast([])) == 0
    with pytest.raises(ValueError, match="no visible character"):
        fast(["Kot", " "])
    with pytest.raises(TypeError, match="a token is a str"):
        fast(["Kot", 3])


def test_a_notebook_draws_text_as_text(fast):
    found = fast(["<script>", "śpi"])
    for drawn in (found, found.sentences[0]):
        root = etree.fromstring(drawn._repr_svg_().encode())
        assert "<script>" in list(root.itertext())
