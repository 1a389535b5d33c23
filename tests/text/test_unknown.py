import pytest

from annotator.text.dictionary import Dictionary, analyses_of, polish_tags
from annotator.text.lemmas import case_of
from annotator.text.universal import universal
from annotator.text.unknown.abbreviations import senses
from annotator.text.unknown.attached import AttachedEndings, stem_of
from annotator.text.unknown.guessing import Prediction
from annotator.text.unknown.lemmatiser import lemmas_of

DICTIONARY = Dictionary()


@pytest.mark.parametrize(
    ("form", "invented", "tag", "lemma"),
    [
        ("associate", "associateć", "fin:sg:ter:imperf", "associate"),
        ("zguglowałem", "zguglowałeć", "praet:sg:m1:perf", "zguglować"),
        ("niezguglowanego", "niezguglowa", "ppas:sg:gen:m3:perf:neg", "zguglować"),
        ("Muńka", "Muńek", "subst:sg:gen:m1", "Muniek"),
        ("OZE-owskich", "OZE-owskich", "adj:pl:loc:f:pos", "OZE-owski"),
        ("Bielska-Białej", "Bielska-białeo", "subst:sg:gen:n:ncol", "Bielsko-Biała"),
        ("MasterCard", "Mastercard", "subst:sg:nom:m3", "MasterCard"),
        ("windykacji.pl", "windykacji.pa", "subst:sg:loc:f", "windykacji.pl"),
        ("obj", "objodni", "brev:pun", "obj"),
        ("GW", "GW", "subst:sg:dat:f", "GW"),
        ("kotami", "kotamo", "subst:pl:inst:n:ncol", "kot"),
        ("Herr", "he", "ign", "Herr"),
    ],
)
def test_no_lemma_is_invented(form, invented, tag, lemma):
    predicted = Prediction(invented, tag, case_of(invented), sureness=1)
    assert lemmas_of(form, predicted, analyses_of(DICTIONARY, form), DICTIONARY)[0].lemma == lemma


def test_a_tag_that_no_paradigm_allows_gives_way():
    predicted = Prediction("tanatomorfozyć", "fin:sg:ter:imperf", "x", sureness=0)
    best = lemmas_of("tanatomorfozy", predicted, (), DICTIONARY)[0]
    assert (best.lemma, best.tag.split(":")[0]) == ("tanatomorfoza", "subst")


@pytest.mark.parametrize("form", ["I'm", "don't", "Wi-Fi", "15a", "USB-C", "hip-hop", "F-16"])
def test_what_is_no_ending(form):
    assert stem_of(form) is None


@pytest.mark.parametrize("chunk", ["tak-a", "Nie-e", "ZUS-u", "biało-czerwony"])
def test_the_dictionary_keeps_what_it_can_analyse(chunk):
    assert AttachedEndings(DICTIONARY).edges([chunk]) == DICTIONARY.edges([chunk])


def test_abbreviations_stand_for_words():
    lemmas = {sense.lemma for form, own in senses().items() for sense in own if sense.lemma != form.lower()}
    words = {word for lemma in lemmas for word in lemma.split("_")}
    assert {word for word in words if not DICTIONARY.knows(word)} <= {"scriptum"}


@pytest.mark.parametrize(
    ("tag", "predicted", "expected"),
    [
        ("adj:sg:nom:f:pos", "DET Case=Acc|PronType=Dem", "DET Case=Nom|Gender=Fem|Number=Sing|PronType=Dem"),
        ("subst:pl:acc:n:pt", "DET PronType=Dem", "NOUN Case=Acc|Gender=Neut|Number=Ptan"),
        ("prep:gen:nwok", "NOUN Case=Gen", "ADP AdpType=Prep|Variant=Short"),
        (
            "fin:sg:pri:perf",
            "X _",
            "VERB Aspect=Perf|Mood=Ind|Number=Sing|Person=1|Tense=Fut|VerbForm=Fin|Voice=Act",
        ),
        ("[/N][Nom]", "NOUN Case=Nom", "NOUN Case=Nom"),
    ],
)
def test_upos_and_features_follow_the_tag(tag, predicted, expected):
    assert " ".join(universal(tag, *predicted.split(), is_name=False)) == expected


def test_every_polish_tag_has_its_own_upos():
    assert all(universal(tag, "", "_", is_name=False)[0] for tag in polish_tags())
