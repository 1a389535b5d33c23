import pytest

from annotator.text.dictionary import Dictionary, NoDictionary
from annotator.text.document import Document
from annotator.text.parts import blocks
from annotator.text.spelling.variants import STRIPPING
from annotator.text.word_cache import WordCache

POLISH = WordCache(Dictionary())


def normal(text, word_cache=POLISH, lines="auto"):
    """The text as it is analysed, with a space for each gap."""
    pieces = word_cache.cut(next(blocks([Document("", text, lines=lines)], 10**6)))
    return word_cache.segment_form(pieces, slice(None))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("War-\nszawie", "Warszawie"),
        ("WAR-\nSZAWA", "WARSZAWA"),
        ("zrobi‐\nłem", "zrobiłem"),
        ("Bachmu-\ncie", "Bachmucie"),
        ("jasno-\nzielony", "jasnozielony"),
        ("wielko-\npolski", "wielkopolski"),
        ("mate-\nryał", "materiał"),
        ("przedsta- wiciel", "przedstawiciel"),
        ("spokoj=\nnie", "spokojnie"),
        ("smo-\n\n| leńska", "smoleńska"),
        ("biało-\nczerwona", "biało-czerwona"),
        ("bialo-\nczerwona flage", "biało-czerwoną flagę"),
        ("biało-\n-czerwona", "biało-czerwona"),
        ("społeczno-\ngospodarczy", "społeczno-gospodarczy"),
        ("północno-\nwschodni", "północno-wschodni"),
        ("Bielsko-\nBiała", "Bielsko-Biała"),
        ("e-\nmail", "e-mail"),
        ("ZUS-\nu", "ZUS-u"),
        ("10-\nlecie", "10-lecie"),
        ("dwu-\ni trzyletnie", "dwu- i trzyletnie"),
        ("krótko- i długo", "krótko- i długo"),
        ("powiedział:\nnie", "powiedział: nie"),
        ("tak -\nnie", "tak - nie"),
        ("R&amp;-\nAla", "R&- Ala"),
        ("R&amp;-\nala", "R&- ala"),
    ],
)
def test_line_ends(text, expected):
    assert normal(text) == expected


@pytest.mark.parametrize("lines", ["paragraphs", "sentences"])
def test_nothing_is_joined_where_lines_are_said_to_end_something(lines):
    assert normal("War-\nszawa 35\n000", lines=lines) == "War- szawa 35 000"


@pytest.mark.parametrize(
    "text",
    [
        "Wiem, że oni są w szkole.",
        "Ten sprzęt jest dość drogi.",
        "Może to być prawda.",
        "Dziękuję, też tak myślę.",
        "Kupiłem wczoraj nową książkę.",
        "Wiem, że on jest w domu.",
        "Idę z mamą do kina, a siostra wróciła ze szkoły.",
        "Mógłbym coś zrobić, ale nie chce mi się.",
        "Byłem w Łodzi u Michała, który mieszka z żoną i córką.",
        "KUPIŁEM ŻÓŁTĄ ŁÓDKĘ",
        "Spotkałem się z Lukasem przez zycie.pl",
    ],
)
def test_missing_diacritics(text):
    assert normal(text.translate(STRIPPING)) == text


def test_some_missing_diacritics():
    text = "To dobra książka, ale mysle, ze bede ją czytac cała noc z moja żona."
    assert normal(text) == "To dobra książka, ale myślę, że będę ją czytać całą noc z moją żoną."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("o czem mówić z temi ludźmi", "o czym mówić z tymi ludźmi"),
        ("w mojem całem życiu, potem dobrem", "w moim całym życiu, potem dobrem"),
        ("Marya była w Anglji i we Francyi", "Maria była w Anglii i we Francji"),
        ("Poszedł z niemi.", "Poszedł z nimi."),
        ("jéj blizki kollega może biedz", "jej bliski kolega może biec"),
    ],
)
def test_old_spelling(text, expected):
    assert normal(text) == expected


def test_words_that_were_written_together_are_cut():
    pieces = POLISH.cut(next(blocks([Document("", "o tem niema mowy, możnaby przedewszystkiem")], 100)))
    forms = [POLISH.entries[entry].form for entry in pieces.entry]
    assert forms == ["o", "tym", "nie", "ma", "mowy", ",", "można", "by", "przede", "wszystkim"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Tony´ego d’Arc e‑mail ZUS–u", "Tony'ego d'Arc e-mail ZUS-u"),
        ("w 2020 35 000 osób i 1\u202f200\u202f000,50 zł", "w 2020 35000 osób i 1200000,50 zł"),
        ("zrobiłem/am, uczestnik/-czka, klient*ka, urodzony (-a)", "zrobiłem, uczestnik, klient, urodzony"),
        ("<P class='a'>Ma<b>ły</b>&nbsp;AT&amp;amp;T &#8211; x<sup>1</sup>", "Mały AT&T – x 1"),
    ],
)
def test_typography_and_markup(text, expected):
    assert normal(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Babcia kupiła mi laskę i zadbała o sad.",
        "Ten sad jest stary.",
        "To jest nowa droga.",
        "Ona pracuje w domu.",
        "Kat ma nowy pas.",
        "Wracam ze sklepu, ze spaceru.",
        "Pan Zajac i pani Sliwa przyszli późno.",
        "Sonya i Tanya lecą Kenya Airways. Oni są niemi.",
        "Wałbrzych (niem. Waldenburg)",
        "Der Hund ist sehr alt und sie geht los.",
        "We know that the male was sad in this zone.",
        "tel. 22 123 45 67, art. 5 100 osób, 61 1090 1014",
        "km/h i/lub tak/nie f(x) a<b i c>d <Jan> &foo;",
    ],
)
def test_clean_text_is_left_alone(text):
    assert normal(text) == text


def test_without_a_dictionary_nothing_polish_is_done():
    text = "Wiem, ze sa o czem l’été War-\nszawa był(a) ﬁn&nbsp;35 000 Zu\xad\ncker"
    assert (
        normal(text, WordCache(NoDictionary()))
        == "Wiem, ze sa o czem l’été War- szawa był(a) fin 35000 Zucker"
    )


@pytest.mark.parametrize(
    "seed", ["<a b=c ", "&amp;", "a-\n", "1 000", "(a)", "#a", "http://(", "a'", "5x", "z"]
)
def test_long_runs(seed):
    assert normal("x " + seed * 400).startswith("x")
