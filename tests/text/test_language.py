import unicodedata

import pytest

from annotator.text.language import language_of

POLISH = "Zgubiliśmy wczoraj klucze do starej piwnicy. "
ENGLISH = "We lost the keys to the old cellar yesterday. "


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (POLISH, "pl"),
        ("zgubilismy wczoraj klucze do starej piwnicy", "pl"),
        (unicodedata.normalize("NFD", "Źle się dziś czuję."), "pl"),
        ("\0" + POLISH, "pl"),
        (ENGLISH, "en"),
        ("Včera jsme ztratili klíče od starého sklepa.", "cs"),
        ("Včera sme stratili kľúče od starej pivnice.", "sk"),
        ("Учора ми загубили ключі від старого підвалу.", "uk"),
        ("", None),
        ("12 345,67", None),
        ("ok", None),
        ("Ala ma kota.", None),
    ],
)
def test_a_sentence(text, language):
    assert language_of(text) == language


def test_a_long_text_has_the_language_of_most_of_it():
    assert language_of(ENGLISH * 50 + POLISH * 200) == "pl"
    assert language_of(POLISH * 50 + ENGLISH * 200) == "en"
