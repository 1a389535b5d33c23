from collections import Counter, defaultdict
from itertools import product

import numpy as np
import pytest
from treebank_support import conllu, write

from annotator.errors import UserError
from annotator.projection import graphs, induction
from annotator.projection.editing import Editor
from annotator.projection.pairs import Pair
from annotator.projection.rules import ProjectionRules, read_rules
from annotator.projection.valency import read_valency
from annotator.sentences.sentence import Sentence, Token
from annotator.treebanks.files import File
from annotator.treebanks.formats.conllu import parse
from annotator.trees.hybrid import count_crossing, top_down


def random_tree(random, n, tags=("t",)):
    order = random.permutation(n) + 1
    heads = {int(order[index]): int(random.choice(order[:index])) if index else 0 for index in range(n)}
    return Sentence(
        [
            Token(
                "w",
                tag=str(random.choice(tags)),
                ud_head=heads[at],
                ud_relation=str(random.choice(["a", "b"])) if heads[at] else "root",
            )
            for at in range(1, n + 1)
        ]
    )


def test_weights_follow_equation_1():
    random = np.random.default_rng(0)
    for _ in range(60):
        source, target = (random_tree(random, random.integers(1, 6)) for _ in "st")
        n = len(target.tokens)
        links = np.zeros((len(source.tokens) + 1, n + 1), np.int16)
        links[0, 0], links[1:, 1:] = 3, random.choice([0, 0, 1, 3], links[1:, 1:].shape)
        frequencies = Counter()
        for (at, token), head, dependent in product(
            enumerate(source.tokens, 1), range(n + 1), range(1, n + 1)
        ):
            d, g = links[at, dependent], links[token.ud_head, head]
            if (d or g) and head != dependent and (head == 0) == (token.ud_head == 0):
                frequencies[head, dependent, token.ud_relation, d, g] += 1
        expected = defaultdict(int)
        for (*arc, d, g), f in frequencies.items():
            expected[*arc] = max(expected[*arc], d + g + 2 * d * g * f)
        found = graphs.project([Pair(source, target, links)])
        arcs = zip(
            found.heads, found.dependents, [found.relations[label] for label in found.labels], strict=True
        )
        assert dict(zip(arcs, found.weights, strict=True)) == expected


def test_em_settles_an_open_sentence_by_the_others(tmp_path):
    # Three sentences of one token. The first may have type 7 or 9, and the others have only 7.
    batch = induction.Candidates(
        np.array([7, 9], np.uint64), np.array([[1, 0, 0], [0, -1, -1]]), np.arange(4), np.zeros((2, 3))
    )
    once = induction.estimate([batch], 1, tmp_path, lambda: None)
    assert once.probabilities == pytest.approx([2.5 / 3, 0.5 / 3])
    assert induction.estimate([batch, batch], 2, tmp_path, lambda: None).probabilities[1] == pytest.approx(
        1 / 18
    )
    weights = once.reweighted(np.array([4.0, 9.0, 16.0]), np.array([7, 9, 8], np.uint64), alpha=0.1)
    assert weights == pytest.approx([2 * 2.5 / 3, 3 * 0.5 / 3, 4 * 0.1 * 0.5 / 3])


def edited(rows, rules="polish", valency=None):
    (sentence,) = parse(conllu(rows).split("\n"), "test")
    rules = read_rules(rules) if rules else ProjectionRules()
    Editor(rules, valency or {}, Counter()).edit(sentence.tokens, [True] * len(sentence.tokens))
    return " ".join(f"{token.ud_head}/{token.ud_relation}" for token in sentence.tokens)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("Zrobili/praet:pl/3/x by/part/3/aux śmy/aglt:pl/0/root", "0/root 1/aux:cnd 1/aux:clitic"),
        ("że/comp/3/mark śmy/aglt:pl/1/nsubj spali/praet:pl/0/root", "3/mark 3/aux:clitic 0/root"),
        ("Nie/part/0/root boję/fin:sg/1/xcomp się/part/1/obj", "2/advmod:neg 0/root 2/expl:pv"),
        (
            "Mam/fin:sg/0/root pięć/num:pl:acc:m2:rec/1/obj kotów/subst:pl:gen:m2/2/x",
            "0/root 3/nummod:gov 1/obj",
        ),
    ],
)
def test_the_polish_repairs(rows, expected):
    assert edited(rows) == expected


def test_repairs_always_leave_a_tree():
    random = np.random.default_rng(1)
    editor = Editor(read_rules("polish"), {}, Counter())
    tags = [
        "aglt:pl",
        "praet:pl",
        "part",
        "prep:gen",
        "subst:sg:gen:f",
        "adj:sg:gen:f",
        "num:pl:acc:f:rec",
        "interp",
    ]
    for _ in range(400):
        sentence = random_tree(random, random.integers(1, 9), tags)
        for token in sentence.tokens:
            token.form, token.upos = str(random.choice(["by", "się", "nie", ".", "w"])), "ADJ"
        editor.edit(sentence.tokens, [False] * len(sentence.tokens))
        assert top_down(sentence.column("ud_head"))
        assert all((token.ud_head == 0) == (token.ud_relation == "root") for token in sentence.tokens)


def test_valency_labels_the_arguments_that_it_knows(tmp_path):
    path = write(
        tmp_path / "v.csv",
        "\ufeff# lemma, argument, relation\r\nProszę;o+acc;obl:arg\r\n\r\nproszę\tgen\tiobj\r\n",
    )
    rows = "proszę/fin/0/root mamy/subst:sg:gen:f/1/x o/prep:acc/4/case sok/subst:sg:acc:m3/1/y dziś/adv/1/z"
    assert edited(rows, None, read_valency(File(path, "v"))) == "0/root 1/iobj 4/case 1/obl:arg 1/z"
    with pytest.raises(UserError, match="v, line 1: expected a lemma"):
        read_valency(File(write(path, "prosić obj\n"), "v"))


@pytest.mark.parametrize(
    ("heads", "count"), [([2, 0, 2], 0), ([3, 0, 2], 1), ([3, 4, 0, 3], 1), ([None, 0], 0)]
)
def test_crossing_arcs_are_counted(heads, count):
    assert count_crossing(heads) == count


@pytest.mark.parametrize(("head", "expected"), [("praet:sg", "0/root 1/x 1/y"), ("adv", "0/root 3/case 1/y")])
def test_a_repair_leaves_the_head_that_it_names_alone(tmp_path, head, expected):
    repair = (
        "{token: {tag: prep}, unless_head: {tag: 'praet.*'}, to: [{tag: subst, side: right}], relation: case}"
    )
    (tmp_path / "rules.yaml").write_text(f"repairs: [{repair}]")
    assert edited(f"a/{head}/0/root w/prep/1/x b/subst/1/y", tmp_path / "rules.yaml") == expected
