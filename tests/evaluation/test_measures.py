import io
import itertools
import json
import unicodedata
from random import Random

import pytest
from evaluation_support import conllu, counts, rows, write
from trees_support import random_heads
from udtools import udeval

from annotator.errors import UserError
from annotator.evaluation.gold import read_gold
from annotator.evaluation.scoring import compare, score_predictions
from annotator.evaluation.tables import render

HYBRID = "form head relation Spine Attach"
# Figure 4.2 of Krasnowska-Kieraś 2025.
GOLD_TREE = """
    Przyjaciołom 4 obj_th NP>N VP:2
    trzeba 0 root ROOT>S>VP>V -
    czasem 4 adjunct_freq NP>N VP:2
    pomóc 2 comp_inf VP>VP>V S:1"""
GOLD_TREE_WITH_TAGS = """
    Przyjaciołom subst:pl:dat:m1 4 obj_th
    trzeba pred 0 root
    czasem subst:sg:inst:m3 4 adjunct_freq
    pomóc inf:perf 2 comp_inf"""
PREDICTED_TREE = """
    Przyjaciołom 2 obj_th NP S:1
    trzeba 0 root ROOT>S>VP>V -
    czasem 4 adjunct_temp AdvP>Adv VP:2
    pomóc 2 comp_inf VP>VP>V S:1"""


@pytest.fixture
def score(tmp_path):
    def score(gold, predicted, name="gold.conllu"):
        return score_predictions(
            write(tmp_path / "predicted.conllu", predicted), write(tmp_path / name, gold)
        )

    return score


def test_table_4_1(score):
    result = score(conllu(rows(HYBRID, GOLD_TREE)), conllu(rows(HYBRID, PREDICTED_TREE)))
    assert {name: counts(each) for name, each in result["scores"].items()} == {
        "sentences": (1, 1, 1),
        "segments": (4, 4, 4),
        "uas": (3, 4, 4),
        "las": (2, 4, 4),
        "brackets": (5, 6, 6),
        "constituents": (7, 10, 11),
        "constituents_with_heads": (7, 10, 11),
        "edges": (6, 9, 10),
        "discontinuous_brackets": (0, 0, 1),
        "discontinuous_constituents": (0, 0, 1),
        "discontinuous_constituents_with_heads": (0, 0, 1),
    }
    assert [round(result["scores"][name]["f1"]) for name in ("brackets", "constituents", "edges")] == [
        83,
        67,
        63,
    ]
    assert result["gold_constituents"] == "given"
    assert counts(result["breakdowns"]["categories"]["VP"]) == (2, 3, 3)
    assert counts(result["breakdowns"]["relations"]["obj_th"]) == (0, 1, 1)
    assert result["confusion"]["relations"] == {
        "obj_th": {"-": 1},
        "root": {"root": 1},
        "adjunct_freq": {"adjunct_temp": 1},
        "comp_inf": {"comp_inf": 1},
    }


def test_a_wrong_head_child_counts_only_with_heads(score):
    gold = conllu(rows(HYBRID, "a 0 SB S>A -\nb 1 OA B S:1"))
    scores = score(gold, conllu(rows(HYBRID, "a 2 OA A S:1\nb 0 SB S>B -")))["scores"]
    assert counts(scores["constituents"]) == (3, 3, 3)
    assert counts(scores["constituents_with_heads"]) == (1, 3, 3)


def test_gold_without_spines_gets_them_by_rule_and_says_so(score):
    gold = rows("form tag head relation", GOLD_TREE_WITH_TAGS)
    result = score(conllu(gold), conllu(rows(HYBRID, GOLD_TREE)))
    assert counts(result["scores"]["edges"]) == (10, 10, 10)
    assert counts(result["scores"]["discontinuous_constituents"]) == (1, 1, 1)
    assert result["gold_constituents"] == "rule-derived"
    assert result["not_predicted"] == ["tag"]
    text = render(result, details=True)
    assert all(marked in text for marked in ("Edges *", "Category *", "* Against trees derived by rules"))


def test_an_arc_without_a_gold_relation_counts_for_its_head_only(score):
    gold = conllu(rows(HYBRID, GOLD_TREE.replace("adjunct_freq", "_")))
    scores = score(gold, conllu(rows(HYBRID, GOLD_TREE)))["scores"]
    assert [counts(scores[name]) for name in ("uas", "las", "edges")] == [(4, 4, 4), (3, 3, 3), (9, 9, 9)]


def random_ud(seed, chunks):
    """The same text for every seed, cut differently. Some chunks become multiword tokens."""
    random, lines = Random(seed), []
    cuts = [0, *(i for i in range(1, len(chunks)) if i % 5 == 0 or random.random() < 0.05), len(chunks)]
    for start, end in itertools.pairwise(cuts):
        groups = [[chunk[:2], chunk[2:]] if random.random() < 0.2 else [chunk] for chunk in chunks[start:end]]
        n = sum(map(len, groups))
        heads = random_heads(random, n) if random.random() < 0.3 else list(range(n))
        position = 0
        for group in groups:
            if len(group) > 1 and random.random() < 0.7:
                lines.append("\t".join([f"{position + 1}-{position + 2}", "".join(group), *"_" * 8]))
            for form in group:
                features = random.choice(["_", "Case=Nom", "Case=Nom|Variant=Short", "Variant=Long"])
                relation = random.choice(["obl", "obl:arg", "nsubj"])
                labels = [random.choice("ab"), random.choice(["X", "ADJ"]), random.choice("AB"), features]
                lines.append(
                    "\t".join(map(str, [position + 1, form, *labels, heads[position], relation, *"__"]))
                )
                position += 1
        lines.append("")
    return "\n".join(lines) + "\n"


def test_ud_figures_equal_those_of_udeval(score):
    chunks = [f"żó{number}" for number in range(1500)]
    gold, predicted = random_ud(1, chunks), random_ud(2, chunks)
    theirs = udeval.evaluate(*(udeval.load_conllu(io.StringIO(text), "", {}) for text in (gold, predicted)))
    ours = score(gold, predicted)["scores"]
    names = {"sentences": "Sentences", "segments": "Words", "tag": "XPOS", "lemma": "Lemmas", "upos": "UPOS"}
    for name, their_name in (names | {"feats": "UFeats", "ud_uas": "UAS", "ud_las": "LAS"}).items():
        expected = theirs[their_name]
        assert counts(ours[name]) == (expected.correct, expected.system_total, expected.gold_total), name
        assert 0 < expected.f1 < 1
    assert ours["ud_las_subtypes"]["correct"] < ours["ud_las"]["correct"]
    assert ours["all_feats"]["correct"] < ours["feats"]["correct"]


def test_the_old_tagset_is_not_counted_wrong(score):
    predicted = conllu(rows("form tag", "nie part\nokno subst:sg:nom:n:ncol\ndom subst:sg:acc:m3"))
    old = "nie qub\nokno subst:sg:nom:n\ndom subst:sg:nom:m3"
    assert counts(score(conllu(rows("form tag", old)), predicted)["scores"]["tag"]) == (2, 3, 3)
    current = old.replace("qub", "part")
    assert counts(score(conllu(rows("form tag", current)), predicted)["scores"]["tag"]) == (1, 3, 3)


def test_a_gold_that_shows_neither_tagset_is_scored_strictly(score):
    gold = conllu(rows("form tag", "państwo subst:pl:nom:m1"))
    result = score(gold, conllu(rows("form tag", "państwo subst:pl:nom:m1:pt")))
    assert (result["old_tagset"], counts(result["scores"]["tag"])) == (False, (0, 1, 1))


def test_text_without_a_gold_value_is_left_out(score):
    gold = conllu(rows("form lemma", "kota kot\nxyz _\npsa pies"))
    predicted = conllu(rows("form lemma", "kota kot\nx x\nyz yz\npsa _"))
    scores = score(gold, predicted)["scores"]
    assert (counts(scores["lemma"]), counts(scores["segments"])) == ((1, 2, 2), (2, 4, 3))


def test_nested_entities_against_character_spans(score):
    text = unicodedata.normalize("NFD", "Żona  Ja\u00adna Góry")
    spans = [("persName", 7, 18), ("persName.forename", 7, 12), ("persName.surname", 13, 17)]
    records = [
        {"text": "", "entities": []},
        {
            "text": text,
            "entities": [{"label": label, "start": start, "end": end} for label, start, end in spans],
        },
    ]
    predicted = rows(
        "form NE", "Żona -\nJana B-persName,B-persName.forename\nGóry I-persName,B-persName.surname"
    )
    result = score("\n".join(map(json.dumps, records)), conllu(predicted), "gold.jsonl")
    assert {name: counts(each) for name, each in result["scores"].items()} == {"entities": (2, 3, 3)}
    assert counts(result["breakdowns"]["entity_types"]["persName.surname"]) == (0, 1, 1)


def test_calibration_and_the_score_without_correction(tmp_path):
    def read(tags):
        sentence = [{"form": form, "tag": tag} for form, tag in zip("abcd", tags, strict=True)]
        return read_gold(write(tmp_path / "file.conllu", conllu(sentence))).annotation

    predicted = read("AABA")
    for token, confidence in zip(predicted.sentences[0].tokens, [0.99, 0.95, 0.91, 0.9], strict=True):
        token.tag_confidence = confidence
    result = compare(read("AAAA"), predicted, uncorrected=read("ABBB"))
    assert (result["scores"]["tag"]["f1"], result["scores"]["tag_uncorrected"]["f1"]) == (75, 25)
    assert result["calibration"]["tag_confidence"] == pytest.approx(
        {"threshold": 0.9, "rows": 3, "share": 75, "accuracy": 200 / 3, "accuracy_of_others": 100}
    )


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        (
            GOLD_TREE.replace("czasem", "czasami"),
            "does not hold the gold's text.*czasami.*czasem.*sentence 1",
        ),
        (GOLD_TREE + "\n. 2 punct Punct ROOT:1", "does not hold the gold's text"),
        (GOLD_TREE.replace("S:1", "NP:1"), "predicted.conllu, sentence 1 is not a hybrid tree"),
    ],
)
def test_predictions_that_cannot_be_scored(score, predicted, message):
    with pytest.raises(UserError, match=message):
        score(conllu(rows(HYBRID, GOLD_TREE)), conllu(rows(HYBRID, predicted)))
