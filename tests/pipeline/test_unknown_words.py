"""Names, new words, foreign words and abbreviations, through the default model."""

import pytest

from annotator.text.document import Document


def lemmas(model, text):
    table = model.annotate(text)
    return dict(zip(table["token"].to_pylist(), table["lemma"].to_pylist(), strict=True))


def foreign(model, text):
    return " ".join(row["token"] for row in model.annotate(text).to_pylist() if row["tag"] == "ign")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Nowy telefon Apple’a jest drogi.", {"Apple’a": "Apple"}),
        ("Widziałem iPhone'a na YouTube'ie.", {"iPhone'a": "iPhone", "YouTube'ie": "YouTube"}),
        ("Znam Tony’ego od lat.", {"Tony’ego": "Tony"}),
        ("Szukam w KSeF-ie tych PDF-ów.", {"KSeF-ie": "KSeF", "PDF-ów": "PDF"}),
        ("Bał się COVID-u i SMS-ów.", {"COVID-u": "COVID", "SMS-ów": "SMS"}),
        ("NIE OTWORZĘ TYCH PDF-ÓW.", {"PDF-ÓW": "PDF"}),
        ("Mówił o d'Artagnanie z McGowanem.", {"d'Artagnanie": "d'Artagnan", "McGowanem": "McGowan"}),
        ("Walki trwają w zburzonym Bachmucie.", {"Bachmucie": "Bachmut"}),
        ("Wczoraj zguglowaliśmy te tanatomorfozy.", {"tanatomorfozy": "tanatomorfoza"}),
        ("Mieszka pod numerem 15a od lat 90-tych.", {"15a": "15a", "90-tych": "90"}),
        ("Ustawa (Dz. U. poz. 12, z późn. zm.) obowiązuje.", {"późn": "późniejszy", "zm": "zmiana"}),
        ("Jan Lis (ur. 1901, zm. 1980) był malarzem.", {"zm": "zmarł"}),
        ("Gotuj 5 min. w wodzie, jak radzi p. Anna.", {"min": "minuta", "p": "pani"}),
        ("Wpłać min. 50 zł, zob. s. 12.", {"min": "minimum", "s": "strona"}),
    ],
)
def test_lemmas(fast, text, expected):
    assert expected.items() <= lemmas(fast, text).items()


def test_an_ending_gives_the_tag(fast):
    row = fast.annotate("Nie otworzę tych PDF-ów.").to_pylist()[3]
    assert row["tag"].startswith("subst:pl:gen") and "Number=Plur" in row["feats"]


@pytest.mark.parametrize(
    ("name", "lemma"),
    [
        ("Bielska-Białej", "Bielsko-Biała"),
        ("Kędzierzyna-Koźla", "Kędzierzyn-Koźle"),
        ("Nur-Sułtanu", "Nur-Sułtan"),
    ],
)
def test_each_part_of_a_given_name_inflects(fast, name, lemma):
    (batch,) = fast.stream([Document("1", f"Wraca do {name}", [[(0, 5), (6, 8), (9, 9 + len(name))]])])
    assert batch["lemma"][2].as_py() == lemma


@pytest.mark.parametrize("name", ["Horyłło", "Horyłła"])
def test_a_name_has_one_lemma_in_a_document(fast, name):
    text = f"Wszedł {name}. Nie znam Horyłły. Pan {name} milczał. Widzę Horyłłę, więc idę z Horyłłą."
    assert {lemma for form, lemma in lemmas(fast, text).items() if form.startswith("Hory")} == {name}


def test_other_documents_have_no_say(fast):
    text = "Nie znam Horyłły ani Horyłłą nie gardzę."
    alone = fast.annotate(text, "x").to_pylist()
    together = fast.annotate(["Wszedł pan Horyłło.", text, "Horyłło śpi."], ["a", "x", "b"]).to_pylist()
    assert [row for row in together if row["doc_id"] == "x"] == alone


@pytest.mark.parametrize(
    ("text", "passage"),
    [
        ("Powiedział tylko: I do not want to go home.", "I do not want to go home"),
        ("Der Hund ist sehr alt und müde.", "Der Hund ist sehr alt und müde"),
        ("We use cookies to improve your experience.", "We use cookies to improve your experience"),
        ("Je ne sais pas, odparł i wyszedł do domu.", "Je ne sais pas"),
        ("Napisał „Я тебя люблю” i poszedł.", "Я тебя люблю"),
        ("Jest tam, a associate professor decyduje o 3 etatach.", "associate professor"),
        ("No to my do was, a on by to ten tego.", ""),
        ("Ludwig van Beethoven nie był w Rio de Janeiro.", ""),
        ("Grają non stop, bo takie jest status quo.", ""),
    ],
)
def test_foreign_passages(fast, text, passage):
    assert foreign(fast, text) == passage


def test_a_foreign_word_keeps_its_form(fast):
    *words, stop = fast.annotate("We use cookies to improve your experience.").to_pylist()
    for row in words:
        assert (row["lemma"], row["upos"], row["feats"]) == (row["token"], "X", "Foreign=Yes")
    assert stop["tag"] == "interp"
