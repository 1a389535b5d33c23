import re

import pytest
from exports_support import AWKWARD, CAT, constituents_of, document, flat, make_corpus, sentences_of
from nltk import Tree
from treetools import transform, treeinput, trees

from annotator.errors import UserError
from annotator.exports.job import export
from annotator.treebanks.edges import unescape


def read(format_name, path):
    reader = {"tiger": treeinput.tigerxml, "negra": treeinput.export}[format_name]
    return list(reader(str(path), "utf-8", quiet=True))


def constituents(tree):
    phrases = [node for node in trees.preorder(tree) if node.children and node is not tree]
    return sorted(
        (node.data["label"], tuple(leaf.data["num"] for leaf in trees.terminals(node))) for node in phrases
    )


def dependencies(tree):
    """Each word's head and relation, by following the HD edges."""

    def head(node):
        while node.children:
            node = next(child for child in node.children if child.data["edge"] == "HD")
        return node.data["num"]

    arcs = {head(tree.children[0]): (0, "root")}
    for node in list(trees.preorder(tree))[2:]:
        if node.data["edge"] != "HD":
            arcs[head(node)] = (head(node.parent), node.data["edge"])
    return [arcs[position] for position in sorted(arcs)]


@pytest.mark.parametrize("format_name", ["tiger", "negra"])
def test_treetools_reads_the_trees(format_name, exported, sentences):
    found = read(format_name, exported(format_name))
    assert [tree.data["sid"] for tree in found] == list(range(1, len(sentences) + 1))
    plain = unescape if format_name == "negra" else str
    for tree, rows in zip(found, sentences, strict=True):
        leaves = [[plain(leaf.data[key]) for key in ("word", "lemma")] for leaf in trees.terminals(tree)]
        assert leaves == [[row["token"], row["lemma"]] for row in rows]
        assert constituents(tree) == constituents_of(rows)
        assert dependencies(tree) == [(row["head"], row["relation"]) for row in rows]


def test_negra_escapes_only_what_it_must(exported):
    words = [leaf.data["word"] for leaf in trees.terminals(read("negra", exported("negra"))[3])]
    changed = [word for word, written in zip(AWKWARD, words, strict=True) if word != written]
    assert changed == ["#500", "#EOS", "%%", "\\u0041", "#LRB#", "10 000", '<s n="1">']


def test_negra_fits_more_than_500_phrases(tmp_path):
    shards = [[document("d", [[flat(400), CAT]])]]
    summary = export(make_corpus(tmp_path / "corpus", shards), "negra", tmp_path / "out")
    assert summary.counts["constituents"] == 811
    for tree, rows in zip(read("negra", summary.path), sentences_of(shards), strict=True):
        assert constituents(transform.uncollapse_unary_chains(tree)) == constituents_of(rows)


def test_discbracket(exported, sentences):
    lines = exported("discbracket").read_text().split("\n")[:-1]
    assert lines[0] == (
        "(ROOT (S-HD (VP-HD (NP-obj (AdjP-adjunct (Adj-HD (adj:sg:acc:m3:pos-HD 0=Nowy))) "
        "(N-HD (subst:sg:acc:m3-HD 3=dom))) (V-HD (praet:sg:m1:perf-HD 1=kupił) "
        "(aglt:sg:pri:imperf:wok-aglt 2=em)))) (Punct-punct (interp-HD 4=.)))\tplain-1"
    )
    for line, rows in zip(lines, sentences, strict=True):
        tree = Tree.fromstring(line.split("\t")[0])
        words = dict(leaf.split("=", 1) for leaf in tree.leaves())
        forms = [re.sub("#([LR])RB#", lambda m: "()"[m[1] == "R"], words[str(n)]) for n in range(len(words))]
        assert list(map(unescape, forms)) == [row["token"] for row in rows]
        phrases = [
            (node.label().split("-")[0], tuple(sorted(int(leaf.split("=")[0]) + 1 for leaf in node.leaves())))
            for node in tree.subtrees(lambda node: node.height() > 2)
        ]
        assert sorted(phrases) == constituents_of(rows)


@pytest.mark.parametrize("format_name", ["tiger", "negra", "discbracket"])
def test_a_corpus_without_constituents_is_refused(format_name, tmp_path):
    corpus = make_corpus(
        tmp_path / "corpus", [[document("d", [[CAT]])]], ["spine", "attach_to", "attach_height"]
    )
    with pytest.raises(UserError, match="the corpus has none"):
        export(corpus, format_name, tmp_path / "out")
