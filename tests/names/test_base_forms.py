"""Base forms from given tags, so that these tests do not move with a model."""

import pytest

from annotator.names.table import base_forms
from annotator.sentences.sentence import Sentence, Token
from annotator.trees.entities import to_labels

# A word is form/lemma/tag, with `subst:` left out. `~` joins two words.
# Some lemmas and tags are wrong, as a model's may be.
NAMES = """
orgName | Muzeum/muzeum/sg:loc:n Narodowym/narodowy/adj:sg:loc:n w/w/prep:loc Łodzi/Łódź/sg:loc:f | Muzeum Narodowe w Łodzi
placeName.country | Stanów/stan/pl:gen:m3 Zjednoczonych/zjednoczyć/ppas:pl:gen:m3 | Stany Zjednoczone
orgName | Najwyższą/wysoki/adj:sg:acc:f Izbę/izba/sg:acc:f Kontroli/kontrola/sg:gen:f | Najwyższa Izba Kontroli
orgName | Lasów/las/pl:gen:m3 Państwowych/państwowy/adj:pl:gen:m3 | Lasy Państwowe
orgName | Prawa/prawo/sg:gen:n i/i/conj Sprawiedliwości/sprawiedliwość/sg:gen:f | Prawo i Sprawiedliwość
orgName | Komendy/komenda/sg:gen:f Głównej/główny/adj:sg:gen:f Policji/policja/sg:gen:f | Komenda Główna Policji
orgName | Zielonych/zielony/adj:pl:gen:n | Zieloni
orgName | Deutsche/Deutsche/sg:gen:m3 Banku/bank/sg:gen:m3 | Deutsche Bank
orgName | Realu/Real/sg:gen:m3 Madryt/Madryt/sg:nom:m3 | Real Madryt
orgName | New/New/sg:gen:m3 York/York/sg:gen:m3 Timesa/Times/sg:gen:m3 | New York Times
orgName | „/„/interp~Gazecie/gazeta/sg:loc:f Wyborczej/wyborczy/adj:sg:loc:f~”/”/interp | „Gazeta Wyborcza”
orgName | Rakowa/Raków/sg:gen:m3 Częstochowa/Częstochowa/sg:nom:f | Raków Częstochowa
placeName.settlement | Awdijiwce/Awdijiwce/sg:loc:n | Awdijiwka
placeName.settlement | Lądku-Zdroju/Lądku-zdroj/sg:loc:m3 | Lądek-Zdrój
orgName | New/New/ign York/York/ign Timesa/Times/sg:gen:m3 | New York Times
orgName | PiS-u/PiS/sg:gen:m3 | PiS
orgName | ZUSem/Zusem/sg:inst:m3 | ZUS
orgName | ING/Inga/pl:gen:f | ING
orgName | Sejmem/sejm/sg:inst:m3 | Sejm
orgName | URZĘDU/urząd/sg:gen:m3 MIASTA/miasto/sg:gen:n | Urząd Miasta
placeName.country | Republiki/republika/sg:gen:f Południowej/południowy/adj:sg:gen:f Afryki/Afryka/sg:gen:f | Republika Południowej Afryki
placeName.bloc | unii/unia/sg:gen:f europejskiej/europejski/adj:sg:gen:f | Unia Europejska
placeName.settlement | Bielsku-Białej/Bielsko-Biała/sg:loc:n | Bielsko-Biała
placeName.settlement | Górze/góra/sg:loc:f Kalwarii/Kalwaria/sg:loc:f | Góra Kalwaria
placeName.settlement | Zamościa/Zamość/sg:gen:m3 | Zamość
placeName.settlement | Dobrej/dobry/adj:sg:loc:f | Dobra
placeName.region | woj/województwo/brev:pun~./././interp pomorskim/pomorski/adj:sg:loc:n | woj. pomorskie
geogName | ul/ulica/brev:pun~./././interp Długiej/długi/adj:sg:loc:f | ul. Długa
geogName | placu/plac/sg:loc:m3 Piłsudskiego/Piłsudski/sg:gen:m1 | plac Piłsudskiego
geogName | Mickiewicza/Mickiewicz/sg:gen:m1 | Mickiewicza
geogName | Pod/pod/prep:inst Gryfami/gryf/pl:inst:m2 | Pod Gryfami
persName | Elonem/Elonem/sg:inst:m1 Muskiem/Muskiem/sg:inst:m1 | Elon Musk
persName | Angeli/Angela/sg:gen:f Merkel/Merkel/sg:gen:f | Angela Merkel
persName | Marii/Maria/sg:gen:f Skłodowskiej-Curie/Skłodowskiej-curie/sg:gen:f | Maria Skłodowska-Curie
persName | Annę/Anna/sg:acc:f Brzdąkalską/brzdąkalski/adj:sg:acc:f | Anna Brzdąkalska
persName | Donalda/Donald/sg:gen:m1 Tuska/Tuska/sg:nom:f | Donald Tusk
persName | Kim/kto/sg:inst:m1 Dzong/Dzong/sg:inst:m1 Unem/Un/sg:inst:m1 | Kim Dzong Un
persName | Marka/Marek/sg:gen:m1 Zuckerberga/Zuckerberg/sg:gen:m1 | Mark Zuckerberg
persName | Marka/Marek/sg:gen:m1 Belki/Belka/sg:gen:m1 | Marek Belka
persName | Rory'ego/Rory/sg:gen:m1 McIlroya/Mcilroy/sg:gen:m1 | Rory McIlroy
persName | Kaczyńskich/Kaczyński/pl:gen:m1 | Kaczyńscy
persName | Marii/Maria/sg:gen:f Kaczyńskich/Kaczyński/pl:gen:m1 | Maria Kaczyńska
persName | Jana/Jan/sg:gen:m1 Pawła/Paweł/sg:gen:m1 II/II/adj:sg:gen:m1 | Jan Paweł II
persName | RYSZARD/Ryszard/sg:nom:m1 BUGAJ/Bugaj/sg:nom:m1 | Ryszard Bugaj
date | maju/maj/sg:loc:m3 2020/2020/dig roku/rok/sg:gen:m3 | maj 2020 roku
date | 5/5/dig maja/maj/sg:gen:m3 | 5 maja
date | latach/rok/pl:loc:m3 90/90/dig | lata 90
placeName.country | Polskiej/Polski/adj:sg:gen:f | polski, derived
placeName.country | Polaków/Polak/pl:gen:m1 | Polak, derived
placeName.country | Niemcami/Niemiec/pl:inst:m1 | Niemiec, derived
placeName.country | Niemcami/Niemcy/pl:inst:n:pt | Niemcy
placeName.settlement | Warszawiacy/warszawiak/pl:nom:m1 | warszawiak, derived
orgName | PiS-owskiej/PiS-owskiej/adj:sg:gen:f | PiS-owski, derived
"""  # noqa: E501
CASES = [tuple(line.split(" | ")) for line in NAMES.strip().splitlines()]


def name(type_, words, *, inner=(), before=("o",)):
    tokens = []
    for group in words.split():
        for word in group.split("~"):
            form, lemma, *_, tag = word.split("/")
            tokens.append(Token(form, False, lemma, f"subst:{tag}" if tag[:3] in ("sg:", "pl:") else tag))
        tokens[-1].space_after = True
    for token, label in zip(tokens, to_labels([(0, len(tokens), type_), *inner], len(tokens)), strict=True):
        token.ne = label
    return Sentence([*(Token(form, ne="O") for form in before), *tokens])


def bases(sentence, polish=True):
    return [f"{base}, derived" if derived else base for base, derived in base_forms(sentence, polish=polish)]


@pytest.mark.parametrize(("type_", "words", "expected"), CASES, ids=[case[2] for case in CASES])
def test_a_name(type_, words, expected):
    assert bases(name(type_, words)) == [expected]


def test_a_patron_stays_in_the_genitive_and_has_her_own_base_form():
    words = "ulicy/ulica/sg:gen:f Konopnickiej/Konopnicki/adj:sg:gen:f"
    street = name("geogName", words, inner=[(1, 2, "persName"), (1, 2, "persName.surname")])
    assert bases(street) == ["ulica Konopnickiej", "Konopnicka", "Konopnicka"]


@pytest.mark.parametrize(("head", "expected"), [(2, "Rada Polska Akademii"), (4, "Rada Polskiej Akademii")])
def test_the_tree_says_which_noun_an_adjective_follows(head, expected):
    sentence = name("orgName", "Rady/rada/sg:gen:f Polskiej/polski/adj:sg:gen:f Akademii/akademia/sg:gen:f")
    sentence.tokens[2].head = head
    assert bases(sentence) == [expected]


def test_a_capital_that_only_begins_the_sentence_is_dropped():
    words = "Ulicą/ulica/sg:inst:f Długą/długi/adj:sg:inst:f"
    assert bases(name("geogName", words, before=())) == ["ulica Długa"]


def test_the_normal_spelling_is_declined():
    sentence = name("placeName.settlement", "Lodzi/Łódź/sg:loc:f")
    sentence.tokens[1].normal = "Łodzi"
    assert bases(sentence) == ["Łódź"]


def test_a_lemma_that_the_user_gave_is_kept():
    assert bases(name("persName", "Kwyrgla/Kwyrgiel/sg:gen:m1")) == ["Kwyrgiel"]
    assert bases(name("placeName.settlement", "Brzdyszu/Brzdyszcz/sg:loc:m3")) == ["Brzdyszcz"]


def test_the_dictionary_alone_serves_a_model_with_no_tags():
    assert bases(name("orgName", "Unią// Europejską//")) == ["Unia Europejska"]
    assert bases(name("persName", "Janem// Kowalskim//")) == ["Jan Kowalski"]


def test_in_another_language_only_a_single_word_changes():
    assert bases(name("LOC", "Budapesten/Budapest/N"), polish=False) == ["Budapest"]
    assert bases(name("ORG", "Európai/európai/A Unióban/unió/N"), polish=False) == ["Európai Unióban"]
