import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.text.lemmas import apply_rule, case_of, rule_of

# Table 3.3 of the thesis, and the example in its text.
LABELS = [
    ("Może", "może", "0_0_", "x"),
    ("medale", "medal", "0_1_", "x"),
    ("nie", "nie", "0_0_", "x"),
    ("są", "być", "0_2_być", "x"),
    ("najważniejsze", "ważny", "3_6_y", "x"),
    ("dla", "dla", "0_0_", "x"),
    ("Polaków", "Polak", "0_2_", "X"),
    ("?", "?", "0_0_", "x"),
    ("niedojedzonymi", "dojeść", "3_7_ść", "x"),
    ("PZPR-u", "PZPR", "0_2_", "="),
    ("%", "procent", "0_1_procent", "x"),
    ("USTAWY", "ustawa", "0_1_a", "x"),
    ("m.in", "między_innymi", "0_3_iędzy_innymi", "x"),
]


@pytest.mark.parametrize(("form", "lemma", "rule", "case"), LABELS)
def test_labels(form, lemma, rule, case):
    assert (rule_of(form, lemma), case_of(lemma)) == (rule, case)


@pytest.mark.parametrize(("form", "lemma", "rule", "case"), LABELS[:-1])
def test_labels_give_the_lemma_back(form, lemma, rule, case):
    assert apply_rule(form, rule, case) == lemma


@settings(derandomize=True)
@given(st.text("aąnieóśj", min_size=1), st.text("aąnieóśj", min_size=1), st.booleans())
def test_any_pair_of_words_survives(form, lemma, capital):
    lemma = lemma.capitalize() if capital else lemma
    assert apply_rule(form, rule_of(form, lemma), case_of(lemma)) == lemma


@pytest.mark.parametrize("form", ["25", "-", "a", "F-16", "3,5"])
@pytest.mark.parametrize("rule", ["0_2_y", "3_1_", "0_9_być"])
def test_a_rule_never_eats_digits_or_the_whole_form(form, rule):
    assert apply_rule(form, rule, "=") == form


def test_an_address_keeps_its_letters():
    assert apply_rule("https://example.org/Kot", "0_0_", "x") == "https://example.org/Kot"
