import random

import pytest
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from annotator.model.folder import SHIPPED, TOKENIZER
from annotator.model.subwords import Subwords


def split(tokenizer, forms):
    subwords, lengths = Subwords(tokenizer).split(forms)
    remaining = iter(subwords.tolist())
    return [[next(remaining) for _ in range(length)] for length in lengths]


def small_tokenizer():
    """Every split of a word is as likely as any other."""
    subwords = ["?", "▁", "a", "b", "ab", "ba", "▁a", "aba"]
    tokenizer = Tokenizer(models.Unigram([(text, -float(len(text))) for text in subwords], 0))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    return tokenizer


@pytest.mark.parametrize("kind", ["shipped", "tied", "lower case", "added word"])
def test_subwords_are_the_tokenizers_own(kind):
    tokenizer, bits = small_tokenizer(), "aaabbbA"
    if kind == "shipped":
        tokenizer = Tokenizer.from_file(str(SHIPPED / "pl-fast" / TOKENIZER))
        bits = [*"aeiouyąęłńóśżźbcdkmnprstwzAKŻ0123ǆªſ²ß▁-.я\u0301", "nie", "prze", "owa", "<s>", "a" * 126]
    elif kind == "lower case":
        tokenizer.normalizer = normalizers.Lowercase()
    elif kind == "added word":
        tokenizer.add_tokens(["bb"])
    chance = random.Random(0)
    forms = ["".join(chance.choices(bits, k=chance.randint(1, 12))) for _ in range(1000)]
    expected = []
    for form in forms:
        ids = tokenizer.encode(form, add_special_tokens=False).ids or [0]
        ids = ids[1:] if len(ids) > 1 and ids[0] == tokenizer.token_to_id("▁") else ids
        expected.append(ids if len(ids) <= 8 else ids[:4] + ids[-4:])
    assert split(tokenizer, forms) == expected


def test_without_a_tokenizer_each_form_has_one_subword():
    assert split(None, ["kot", "."]) == [[0], [0]]
