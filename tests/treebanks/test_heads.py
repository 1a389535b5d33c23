import re

import numpy as np
import pytest
from support import SHARED, needs_shared
from treebank_support import TIGER, read, shape, write

from annotator.arrays import offsets_of
from annotator.errors import UserError
from annotator.sentences.sentence import Token
from annotator.treebanks import heads, phrases
from annotator.treebanks.findings import Findings
from annotator.treebanks.reading import read_treebank, rules_for
from annotator.treebanks.rules import read_rules
from annotator.trees.hybrid import Node
from annotator.trees.spines import SpineAssembler


def converted(tmp_path, brackets, **options):
    return read_treebank(write(tmp_path / "a.mrg", brackets), **options)


def test_heads_follow_the_marks_and_relations_the_labels(tmp_path):
    (sentence,) = read_treebank(write(tmp_path / "a.xml", TIGER))
    assert sentence.column("head") == [3, 0, 2, 2]
    assert sentence.column("relation") == ["adjunct", "root", "obj", "punct"]
    assert sentence.column("spine") == ["", "ROOT>S", "NP", ""]


def test_rules_choose_among_none_or_several_and_label_the_rest(tmp_path):
    rules = """
    heads: [{parent: np, category: N, pick: last}, {tag: "inf.*"}]
    relations: [{head_tag: inf, relation: aux}]"""
    brackets = "(S (NP-subj (N a) (N b) (A c)) (V-HD (bedzie-HD d) (inf-HD e) (inf-x f)))"
    (sentence,) = converted(tmp_path, brackets, rules=write(tmp_path / "r.yaml", rules))
    assert sentence.column("head") == [2, 5, 2, 5, 0, 5]
    assert sentence.column("relation") == ["dep", "subj", "dep", "aux", "root", "x"]


def test_a_wrong_rules_file_names_its_fault(tmp_path):
    with pytest.raises(UserError, match=r"heads\.0\.parent: Input should be a valid regular expression"):
        read_rules(write(tmp_path / "r.yaml", "heads: [{parent: '('}]"))
    with pytest.raises(UserError, match="alpino, skladnica, tiger"):
        read_rules("tigre")


@pytest.mark.parametrize(
    ("heuristic", "head"), [("first", 1), ("middle", 2), ("shallowest", 3), ("commonest", 4)]
)
def test_the_heuristics(tmp_path, heuristic, head):
    brackets = "(S (A (t a)) (B (t b)) (t c) (C-HD (t d)))\n(S (C (t a)) (C (t b)))"
    assert converted(tmp_path, brackets, heuristic=heuristic)[0].column("head").index(0) + 1 == head


def test_loose_punctuation_makes_no_gap_and_chains_go(tmp_path):
    findings = Findings()
    text = "(VROOT (S (NP (NP-HD (N-HD 0=a) (N-x 2=b))) (V-HD 4=c)) (P 1=,) (P 3=,) (P 5=.))"
    (sentence,) = read_treebank(write(tmp_path / "a.dbr", text), findings=findings)
    assert shape(sentence.tree()) == "(root:ROOT (S (dep:NP 1 punct:2 x:3) punct:4 5) punct:6)"
    assert (findings.counts[phrases.LOOSE], findings.counts[phrases.CHAINS]) == (2, 1)


def test_a_tree_deeper_than_pythons_stack(tmp_path):
    (sentence,) = converted(tmp_path, "(X (t a) " * 2000 + "(t b)" + ")" * 2000)
    assert sentence.column("head") == [*range(2000), 2000]


def test_a_skladnica_tree(tmp_path):
    brackets = """(wypowiedzenie (zdanie
      (ff (fwe (partykuła (qub Nie)) (formaczas (praet:pl-HD mieli) (condaglt-HD (qub by) (aglt:pl śmy)))))
      (fw (fno (fno (subst:sg:gen:m2 kota)) (spójnik (conj ani)) (fno (subst:sg:gen:m2 psa))))
      (fl (fpm (przyimek (prep:loc w)) (fno (subst:sg:loc:m3 domu))))) (znakkonca (interp .)))"""
    (sentence,) = converted(tmp_path, brackets, rules="skladnica")
    assert sentence.column("head") == [2, 0, 2, 3, 6, 2, 6, 2, 8, 2]
    assert (
        " ".join(sentence.column("relation"))
        == "neg root cond aglt conjunct comp conjunct adjunct comp punct"
    )


@needs_shared
def test_the_skladnica_rules_pick_the_heads_of_its_productions():
    productions = {}
    for line in (SHARED / "data/formats/skladnica-productions.txt").read_text("utf-8").splitlines():
        parent, children, head = re.fullmatch(r"(\S+) \((.*)\): (\S+)\s*", line).groups()
        productions.setdefault((parent, children), set()).add(head)
    rules, wrong = read_rules("skladnica"), []
    for (parent, children), allowed in productions.items():
        names = children.split()
        root = Node(parent, 0, [Node(None, position) for position in range(1, len(names) + 1)])
        heads.set_heads(root, [Token("a", tag=name) for name in names], rules, None, Findings())
        wrong += [(parent, children)] * (names[root.position - 1] not in allowed)
    assert len(productions) > 600
    assert len(wrong) < 0.01 * len(productions), wrong


@needs_shared
@pytest.mark.parametrize(
    ("path", "format_", "n_trees"),
    [
        ("potsdam/tiger-xml.tar.zst", "tiger", 2193),
        pytest.param("alpino/cdb.tar.zst", "alpino", 7136, marks=pytest.mark.slow),
    ],
)
def test_every_gold_tree_survives_spines_and_the_assembler(path, format_, n_trees):
    originals, findings = read(SHARED / "data/gold" / path)
    sentences = heads.add_heads(originals, rules_for(format_, None), None, findings)
    assert (len(sentences), findings.faults) == (n_trees, [])

    def bare(root):
        return re.sub(r"(?<=[( ])[^ ()]+:", "", shape(root))

    for original, sentence in zip(originals, sentences, strict=True):
        assert bare(sentence.tree()) == bare(heads.tidy(original.phrases, Findings()))

    def numbered(column):
        values = [value for sentence in sentences for value in sentence.column(column)]
        names = {name: number for number, name in enumerate(sorted(set(values) - {None}))}
        return values, list(names), np.array([names.get(value, 0) for value in values])

    (spines, spine_names, spine_ids), (places, categories, category_ids) = (
        numbered("spine"),
        numbered("attach_to"),
    )
    gold_heads, heights = numbered("head")[0], numbered("attach_height")[0]
    result = SpineAssembler(spine_names, categories).assemble(
        offsets_of([len(sentence.tokens) for sentence in sentences]),
        np.array(gold_heads),
        spine_ids,
        category_ids,
        np.array([height or 1 for height in heights]),
    )
    assert (result.heads.tolist(), result.spine.to_pylist()) == (gold_heads, spines)
    assert (result.attach_to.to_pylist(), result.attach_height.to_pylist()) == (places, heights)
