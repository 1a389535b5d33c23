"""Lines, paragraphs and sentences. In a marked text, `¶` starts a paragraph and `|` another sentence."""

import textwrap

import numpy as np
import pytest
from support import ROOT

from annotator.model.folder import ModelFolder
from annotator.model.splitter import LONG_SENTENCE
from annotator.pipeline.prepare import Preparer
from annotator.text import parts
from annotator.text.characters import Gap
from annotator.text.document import Document

PARAGRAPHS = [
    "Posłowie przez cały dzień spierali się o to, czy nowy most w Warszawie powinien powstać przed wyborami. "
    "Jan Nowak z Komisji Infrastruktury przypomniał, że ustawa (Dz. U. Nr 54, poz. 254) na to pozwala. "
    "Ministerstwo Finansów – jak co roku – odmówiło komentarza, choć pytał o to prof. Adam Wilk.",
    "Budowa ma kosztować 120 mln zł i potrwać do końca 2031 r. Miasto liczy na pomoc Unii Europejskiej, "
    "która wsparła już przeprawy w Toruniu i w Płocku. Zgodnie z art. 5 ust. 2 umowy wykonawca zapłaci karę "
    "za każdy dzień zwłoki. Mieszkańcy Pragi czekają na ten most od lat i nie wierzą już w żadne terminy.",
]


@pytest.fixture(scope="module", params=["pl-fast", "pl-large"])
def preparer(request):
    return Preparer(ModelFolder.find(request.param))


def marked(preparer, *documents):
    """The last document's text, marked."""
    marks = []
    for block in (preparer.prepare(group) for group in parts.blocks(documents, 10**6)):
        for first in block.offsets[:-1]:
            if block.parts[block.pieces.part[first]].document is documents[-1]:
                marks.append((block.pieces.start[first], block.pieces.gap[first] == Gap.PARAGRAPH))
    text = documents[-1].text
    for start, is_paragraph in reversed(marks[1:]):
        text = text[:start] + ("¶" if is_paragraph else "|") + text[start:]
    return text


def plain(text, **options):
    return Document("", text.replace("¶", "").replace("|", ""), **options)


def wrapped(text, width, indent=""):
    return textwrap.fill(text, width, initial_indent=indent, break_long_words=False, break_on_hyphens=False)


KINDS = {
    "headings": [
        "Nowy most na Warcie\n¶Budowa ruszy wiosną i potrwa dwa lata.",
        "Rząd przyjął projekt ustawy o ochronie sygnalistów\n¶Decyzja zapadła we wtorek.",
        "Pożar w centrum miasta\n¶Anna Nowak\n¶Ogień pojawił się nad ranem.",
        "Rozdział 1\n¶Początek\n¶Był ciepły wieczór.",
        "Rekordowa frekwencja\n¶74 proc. Polaków poszło do urn.",
        "Nowa oferta banku\n¶mBank obniża opłaty za przelewy i wypłaty z bankomatów.",
    ],
    "a paragraph a line": [
        "Rano padał deszcz. |Ulice były puste.\n¶Po południu wyszło słońce.",
        "— Idziesz?\n¶— Nie.",
        "Padał śnieg.\r\n¶Drogi były śliskie.",
        "hej\n¶co tam u ciebie\n¶idziesz dziś na trening",
    ],
    "lists": [
        "1. Otwarcie obrad\n¶2. Wybór sekretarza\n¶3. Wolne wnioski",
        "I. Postanowienia ogólne\n¶Regulamin określa zasady.\n¶II. Nagrody\n¶Nagrodą jest rower.",
        "2.3.1. Metody badań\n¶Użyto ankiety.",
        "1. Umyj warzywa. |2. Pokrój je w kostkę.",
        "Zabierz ze sobą:\n¶- namiot,\n¶- śpiwór,\n¶- latarkę.",
        "Składniki:\n¶mąka\n¶cukier\n¶2 jajka",
        "1.\nOtwarcie obrad\n¶2.\nWolne wnioski",
        "Zalety\n¶•\nniska cena\n¶• szybka dostawa",
    ],
    "statutes": [
        "Art. 4.\n¶Ustawa wchodzi w życie z dniem ogłoszenia.\n¶Art. 5.\n¶Traci moc dekret o lasach.",
        "Art. 5. 1. Minister określi wzór.\n¶2. Wzór jest jawny.",
        "W ustawie z dnia 2 maja 1990 r. o lasach (Dz.U. Nr 54, poz.\n254) wprowadza się takie zmiany:\n"
        "¶1) w art. 2 skreśla się wyrazy dotyczące lasów ochronnych\n   oraz wyrazy dotyczące rezerwatów, "
        "parków i ich otuliny;\n¶2) skreśla się art. 3.",
    ],
    "tables": [
        "Ceny\n¶=============\n¶chleb za złotówkę\n¶-------------\n¶ceny z maja",
        "6302 52 Bielizna stołowa, z lnu albo z konopi\n¶6302 53 Bielizna stołowa, z innych materiałów\n"
        "        włókienniczych, dzianych lub tkanych\n¶6401 10 Obuwie z metalowym noskiem ochronnym",
    ],
    "wraps by hand": [
        "Mieszkam w\nWarszawie od wielu lat i nie zamierzam się wyprowadzać.",
        "Wczoraj kupiłem\nnowy rower i pojechałem nad jezioro.",
        "Wczoraj wieczorem na rynku spotkałem profesora Jana\nKowalskiego, który wracał z uczelni.",
        "Wykład o historii miasta wygłosił wczoraj prof.\nNowak z Krakowa.",
    ],
    "scans": [
        "Stary zegar w sieni wybił północ, kiedy\ngospodarz zszedł na dół ze świecą, aby\n\n"
        "otworzyć drzwi spóźnionemu gościowi.\n\n¶Nikogo nie było.",
    ],
    "verse": [
        "Nad łąką wstaje siwa mgła,\nZa lasem milknie dzwon.\n"
        "|A ścieżka, która do wsi szła\nPrzepadła z obu stron.",
        "Pusty peron\n¶Zimna kawa\n¶Nikt nie czeka",
    ],
    "initials": [
        "Brakuje mu witaminy D. |Lekarz zalecił tran.",
        "Zatrzymano Marka K. |Grozi mu pięć lat.",
        "Wiersz napisał A. Mickiewicz w Paryżu.",
    ],
    "dashes": ["Wygrał – o dziwo! – najmłodszy zawodnik.", "– Idziesz? – spytała. |– Jest późno."],
    "lower case": [
        "to nie tak. |trzeba wymienić filtr. |potem olej.",
        "kosztuje ok. 20 zł, np. w aptece. |warto kupić.",
        "Kupiłam ten krem. |działa świetnie.",
    ],
    "footnotes": [
        "Miasto ma trzy mosty.[1][2] |Najstarszy jest z kamienia.",
        "Teza ta budzi spory.12 |Wielu badaczy ją odrzuca.",
        "Tak twierdzi autor.² |Inni się nie zgadzają.",
        "Zgodnie z art.12 Konstytucji jest to dozwolone.",
    ],
    "emoji": [
        "Znowu pada. 😢😢 |Zostaję w domu.",
        "Piękne zdjęcie 😍 |Gdzie to jest?",
        "Udało się! :D |Jutro kolejny etap.",
        "Kocham ❤️ to miasto.",
        "🎉 Mamy nowość.\n¶👉 Sprawdź ją.",
    ],
    "tags": ["<h1>Sklep nieczynny</h1><p>¶Zapraszamy jutro</p>", "Nowy most<br>¶Budowa ruszy wiosną."],
    "companies": [
        "Umowę zawarła Alfa sp. z o.o. („Sprzedawca”) oraz Beta S.A. („Kupujący”).",
        "Pracuje w Orlen S.A. od roku.",
        "Umowę podpisała Delta sp. z o.o. |Prace ruszą w maju.",
    ],
}


@pytest.mark.parametrize("kind", KINDS)
def test_kinds_of_text(preparer, kind):
    assert [marked(preparer, plain(text)) for text in KINDS[kind]] == KINDS[kind]


@pytest.mark.parametrize("between", ["\n\n", "\n"])
def test_wrapping_loses_nothing(preparer, between):
    expected = marked(preparer, plain("\n\n".join(PARAGRAPHS)))
    assert expected.count("|") == 5
    for width in range(24, 200, 7):
        text = between.join(wrapped(paragraph, width, "    ") for paragraph in PARAGRAPHS)
        assert marked(preparer, plain(text)).split() == expected.split(), width


def test_a_wrapped_paragraph_may_stand_among_long_lines(preparer):
    text = "\n".join([PARAGRAPHS[0], PARAGRAPHS[0], wrapped(PARAGRAPHS[1], 60), PARAGRAPHS[0]])
    assert marked(preparer, plain(text)).count("¶") == 3


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        ("wrapped", "Nowy most w\nToruniu stoi. |Jest długi.\n|Tak mówią.\n\n¶Koniec."),
        ("paragraphs", "Nowy most w\n¶Toruniu stoi. |Jest długi.\n¶Tak mówią.\n\n¶Koniec."),
        ("sentences", "Nowy most w\n|Toruniu stoi. Jest długi.\n|Tak mówią.\n\n¶Koniec."),
    ],
)
def test_a_user_may_say_what_a_line_is(preparer, lines, text):
    assert marked(preparer, plain(text, lines=lines)) == text


@pytest.mark.parametrize("lines", ["auto", "paragraphs"])
def test_given_sentences_and_their_paragraphs_are_kept(preparer, lines):
    text = "Tytuł\nIdę. Stop\n|Nie.\n\n¶Tak"
    assert marked(preparer, plain(text, unsegmented=((0, 15), (16, 20), (22, 25)), lines=lines)) == text


@pytest.mark.parametrize("lines", ["auto", "paragraphs", "sentences"])
def test_parts_change_nothing(preparer, monkeypatch, lines):
    text = "\n".join(["Wieści z Sejmu", *(wrapped(paragraph, 70) for paragraph in PARAGRAPHS)] * 6)
    whole = marked(preparer, plain(text, lines=lines))
    monkeypatch.setattr(parts, "PART_CHARACTERS", 900)
    assert marked(preparer, plain(text, lines=lines)) == whole


def test_neighbours_change_nothing(preparer):
    documents = [plain(text) for text in ("🎉", "[1]", ". a", "(", "Tak :)", "1.", "itd", *KINDS["emoji"])]
    for document in documents:
        alone = marked(preparer, document)
        assert {marked(preparer, plain(other.text), document) for other in documents} == {alone}


def test_a_long_list_of_references_comes_apart(preparer):
    references = ", ".join(f"Nr {number}, poz. {7 * number}" for number in range(1, 50))
    texts = [
        f"Zmiany ogłoszono w Dz. U. {references}.",
        "Wieje wiatr, " + "sypie śnieg, " * 50 + "a ja śpię.",
    ]
    lengths = [np.diff(preparer.prepare(next(parts.blocks([plain(text)], 10**6))).offsets) for text in texts]
    assert len(lengths[0]) == 4 and lengths[0].max() <= LONG_SENTENCE
    assert lengths[1].tolist() == [157]


def test_a_model_of_format_1_follows_the_layout():
    old = Preparer(ModelFolder.find(ROOT / "tests/model/format_1"))
    text = "Wstęp\n¶Dzieci od rana bawiły się na\npodwórku.\n¶- piłka\n¶- skakanka"
    assert marked(old, plain(text)) == text
