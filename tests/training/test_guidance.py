from annotator.sentences.sentence import Token
from annotator.training.data.guidance import guide


def parsed():
    """`Widzę kota w oknie`, with the phrase under the noun in both schemes."""
    rows = [("Widzę", 0, 0), ("kota", 1, 1), ("w", 2, 4), ("oknie", 3, 2)]
    return [Token(form, head=head, relation="r", ud_head=ud_head, spine="S") for form, head, ud_head in rows]


def test_a_tree_that_agrees_with_the_gold_stays():
    tokens = parsed()
    guide(tokens, [0, 1, 4, 2])
    assert tokens == parsed()


def test_a_preposition_follows_its_noun_to_the_gold_head():
    tokens = parsed()
    guide(tokens, [0, 1, 4, 1])
    assert [(token.head, token.relation) for token in tokens] == [(0, "r"), (1, "r"), (1, None), (3, "r")]
    assert not any(token.spine for token in tokens)


def test_an_arc_that_cannot_be_mended_is_masked():
    tokens = parsed()
    guide(tokens, [0, 1, 1, 2])
    assert [token.head for token in tokens] == [0, 1, None, 3]
