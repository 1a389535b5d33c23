from collections import Counter
from random import Random

import pytest
from support import SHARED, needs_shared
from trees_support import SONNET, assemble, random_heads

from annotator.treebanks.reading import read_treebank
from annotator.trees.polish import derive_spines

# Zależnica, from Tables B.1 and A.2 of Krasnowska-Kieraś 2025.
CATEGORY_COUNTS = {
    **{"Refl": 573, "ROOT": 2206, "Prep": 3495, "N": 10450, "V": 4401, "Adj": 4083, "Punct": 5162},
    **{"Adv": 1057, "AdjP": 5009, "Comp": 682, "NP": 17269, "Num": 452, "Part": 1317, "Conj": 1372},
    **{"PrepNP": 3594, "NumP": 470, "VP": 5805, "AdvP": 1301, "S": 3605, "CP": 806},
}
SPINE_SHARES = {
    **{"NP>NP>N": 16.56, "Punct": 15.20, "NP>N": 14.62, "AdjP>Adj": 10.17, "PrepNP>Prep": 9.68},
    **{"ROOT>S>VP>V": 4.73, "VP>VP>V": 3.57, "S>VP>V": 3.47, "AdvP>Adv": 2.55, "AdjP>AdjP>Adj": 2.43},
    **{"Part": 1.84, "Part>Refl": 1.68, "CP>Comp": 1.61, "Neg": 1.15, "NP>Conj": 1.14, "ROOT>S>Conj": 0.95},
    **{"": 0.91, "NP>NumP>Num": 0.85, "CP>S>VP>V": 0.73, "AdvP>AdvP>Adv": 0.61},
}

# Lemma, tag, head and relation; then the spine and the attachment expected.
SENTENCES = {
    "verbs that share a subject": """
        osa subst:pl:nom:f 3 subj NP>N S:1
        żyć fin:pl:ter 3 conjunct VP>V VP:1
        i conj 0 root ROOT>S>VP>Conj -
        poruszać fin:pl:ter 3 conjunct VP>VP>V VP:1
        się part 4 refl Part>Refl VP:2
        w prep:loc 3 adjunct PrepNP>Prep S:1
        rój subst:pl:loc:m3 6 comp NP>N PrepNP:1
        . interp 3 punct Punct ROOT:1""",
    "clauses joined by a comma": """
        pies subst:sg:nom:m2 2 subj NP>N S:1
        spać fin:sg:ter 3 conjunct S>VP>V S:1
        , interp 0 root ROOT>S>Conj -
        kot subst:sg:nom:m2 6 subj NP>N S:1
        nie qub 6 neg Neg V:1
        jeść fin:sg:ter 3 conjunct S>VP>V S:1""",
    "a relative clause in the passive": """
        list subst:sg:nom:m3 0 root ROOT>NP>NP>N -
        , interp 5 punct Punct CP:1
        który adj:sg:nom:m3 5 subj AdjP>Adj S:1
        zostać praet:sg:m3 5 aux VP>V S:1
        wysłać ppas:sg:nom:m3 1 adjunct_rc CP>S>AdjP>Adj NP:2""",
    "a complement clause in the future": """
        wiedzieć fin:sg:pri 0 root ROOT>S>VP>V -
        że comp 1 comp_fin CP>Comp S:1
        być bedzie:sg:ter 4 aux - V:1
        czekać inf 2 comp_fin S>VP>V CP:1
        tylko part 6 adjunct Part NumP:1
        pięć num:pl:acc 4 adjunct NP>NumP>Num S:1
        minuta brev:pun 6 comp NP>Brev NP:1
        . interp 7 abbrev_punct Punct Brev:1""",
}


def derive(lemmas, tags, heads, relations):
    return derive_spines(forms=lemmas, lemmas=lemmas, tags=tags, heads=heads, relations=relations)


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize("name", SENTENCES)
def test_construction(name, labelled):
    lemmas, tags, heads, relations, spines, places = zip(
        *map(str.split, SENTENCES[name].strip().splitlines()), strict=True
    )
    derived = derive(lemmas, tags, list(map(int, heads)), relations if labelled else [None] * len(tags))
    assert tuple(spine or "-" for spine, _, _ in derived) == spines
    assert tuple(f"{category}:{height}" if category else "-" for _, category, height in derived) == places


def test_table_3_1():
    lemmas = ["wpłynąć", "być", "na", "suchy", "przestwór", "ocean", "."]
    tags = ["praet", "aglt", "prep", "adj", "subst", "subst", "interp"]
    assert derive(lemmas, tags, SONNET.heads, SONNET.relations) == list(zip(*SONNET[2:], strict=True))


def assert_need_no_repair(trees):
    sentences = [[(head, *row) for head, row in zip(heads, derived, strict=True)] for heads, derived in trees]
    assert assemble(sentences) == [row for sentence in sentences for row in sentence]


def test_even_nonsense_needs_no_repair():
    random = Random(0)
    tags = [
        "fin",
        "inf",
        "ppas",
        "aglt",
        "conj",
        "comp",
        "prep",
        "interp",
        "part",
        "brev",
        "num",
        "x:nom",
        None,
    ]
    lemmas = ["być", "nie", "się", "który", "niż", ".", "dom"]
    trees = []
    for _ in range(3000):
        n = random.randint(1, 9)
        heads = random_heads(random, n)
        relations = random.choices(["aux", "conjunct", "subj", "comp", None], k=n)
        trees.append(
            (heads, derive(random.choices(lemmas, k=n), random.choices(tags, k=n), heads, relations))
        )
    assert_need_no_repair(trees)


@needs_shared
def test_pdb_resembles_zaleznica():
    trees = []
    for sentence in read_treebank(SHARED / "data/gold/pdb/test.conllu.zst"):
        rows = [(token.lemma, token.tag, token.head, token.relation) for token in sentence.tokens]
        trees.append(([row[2] for row in rows], derive(*zip(*rows, strict=True))))
    assert_need_no_repair(trees)
    spines = Counter(spine for _, derived in trees for spine, _, _ in derived)
    categories = Counter(category for spine in spines.elements() for category in spine.split(">"))
    assert {name: categories[name] for name in CATEGORY_COUNTS} == pytest.approx(CATEGORY_COUNTS, rel=0.1)
    shares = {spine: 100 * spines[spine] / spines.total() for spine in SPINE_SHARES}
    assert shares == pytest.approx(SPINE_SHARES, abs=1.5)
