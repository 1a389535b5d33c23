import pytest

from annotator.text.correction import correct
from annotator.text.dictionary import Dictionary, analyses_of

DICTIONARY = Dictionary()


@pytest.mark.parametrize(
    ("form", "predicted", "chosen"),
    [
        # Table 3.4 of the thesis.
        ("uprzęży", ("uprzęża", "subst:sg:gen:f"), ("uprząż", "subst:sg:gen:f")),
        ("podróżach", ("podróża", "subst:pl:loc:f"), ("podróż", "subst:pl:loc:f")),
        ("Eklerka", ("Eklerka", "subst:sg:nom:f"), ("Eklerka", "subst:sg:nom:f")),
        ("Łapka", ("Łapka", "subst:sg:nom:m2"), ("Łapka", "subst:sg:nom:m2")),
        # An unknown word keeps the prediction.
        ("blorgami", ("blorg", "subst:pl:inst:m3"), ("blorg", "subst:pl:inst:m3")),
        # One minor difference is mended.
        ("drzwiami", ("drzwo", "subst:pl:inst:n:ncol"), ("drzwi", "subst:pl:inst:n:pt")),
        ("zjadła", ("zjadać", "praet:sg:f:imperf"), ("zjeść", "praet:sg:f:perf")),
        # With several capitals, the lemma's case is the dictionary's.
        ("USTAWY", ("Ustawa", "subst:sg:gen:f"), ("ustawa", "subst:sg:gen:f")),
        # Between equally good analyses the network decides.
        ("mają", ("maić", "fin:pl:ter:imperf"), ("maić", "fin:pl:ter:imperf")),
        # If it names neither, the commoner word wins.
        ("mają", ("majać", "fin:pl:ter:imperf"), ("mieć", "fin:pl:ter:imperf")),
        (":)", (":)", "sym"), (":)", "sym")),
    ],
)
def test_correction(form, predicted, chosen):
    assert correct(form, *predicted, analyses_of(DICTIONARY, form), {"mieć": 2}) == chosen
