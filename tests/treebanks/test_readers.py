import bz2
import gzip
import lzma
import shutil

import pytest
import zstandard
from inputs_support import tar_of, zip_of
from support import SHARED, needs_shared
from treebank_support import ALPINO, DISCBRACKET, NEGRA, SAMPLES, SHAPE, TIGER, read, shape, write

from annotator.errors import UserError
from annotator.treebanks import phrases
from annotator.treebanks.reading import read_treebank


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n") + "\r\n\r\n"])
def test_every_format_gives_the_same_tree(tmp_path, name, saved):
    (sentence,), findings = read(write(tmp_path / name.upper(), saved(SAMPLES[name])))
    assert shape(sentence.phrases) == SHAPE
    assert (sentence.id, sentence.column("form")) == ("s1", ["Nowy", "kupił", "dom", "."])
    assert sentence.column("tag") == ["adj:sg:acc", "praet", "subst", "interp"]
    removed = {"a.discbracket": {}, "b.xml": {phrases.EMPTY: 1}}.get(name, {phrases.SECONDARY: 1})
    assert (findings.counts, findings.faults) == (removed, [])


def test_negra_3_has_no_lemmas(tmp_path):
    (sentence,), _ = read(write(tmp_path / "a.export", "#BOS 1\n# $( -- HD 500\n#500 NP -- -- 0\n#EOS 1\n"))
    assert (shape(sentence.phrases), sentence.tokens[0].form, sentence.tokens[0].tag) == (
        "(NP HD:1)",
        "#",
        "$(",
    )


def test_penn_trees_lose_their_traces_and_indices(tmp_path):
    text = """( (S
    (NP-SBJ-1 (-LRB- -LRB-) (NN It) )
    (VP=2 (VBZ seems) (S (NP-SBJ (-NONE- *-1)))
      (PP-LOC-CLR (IN so) ))))
(X (Y y)) (X (Z z))"""
    sentences, findings = read(write(tmp_path / "a.mrg", text))
    assert [shape(one.phrases) for one in sentences] == [
        "(VROOT (S (SBJ:NP 1 2) (VP 3 (LOC-CLR:PP 4))))",
        *["(X 1)"] * 2,
    ]
    assert (sentences[0].tokens[0].form, sentences[0].tokens[0].tag) == ("(", "-LRB-")
    assert findings.counts == {phrases.EMPTY: 1}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.xml", TIGER.replace('idref="t1"', 'idref="t9"'), "sentence s1: an edge names the node t9"),
        ("a.xml", TIGER.replace('idref="t1"', 'idref="t2"'), "sentence s1: the node t2 has two parents"),
        ("a.xml", TIGER.replace('idref="t1"', 'idref="n2"'), "sentence s1: .* form a cycle"),
        ("a.xml", TIGER.replace('id="t4"', 'id="t3"'), "sentence s1: two nodes have the id t3"),
        ("a.xml", TIGER.replace('word="dom"', ""), "sentence s1: <t> on line 4 has no word"),
        ("a.xml", TIGER[:300], "broken XML"),
        ("a.xml", ALPINO.replace('begin="2"', 'begin="1"'), "sentence s1: .* repeated begin"),
        ("a.export", NEGRA.replace("#EOS s1\n", ""), "sentence s1: it has no #EOS"),
        ("a.export", NEGRA.replace("obj\t501", "obj\t502"), "sentence s1: an edge names the node 502"),
        ("a.export", NEGRA.replace("\tinterp\t--\t--\t0", ""), "sentence s1: the row of . has too few"),
        ("a.dbr", DISCBRACKET.replace("3=.))", "3=.)"), "sentence 1, line 1: its brackets do not balance"),
        ("a.dbr", DISCBRACKET.replace("3=.))", "3=.)))"), "line 1: its brackets do not balance"),
        ("a.dbr", DISCBRACKET.replace("0=", "4="), "sentence s1, line 1: no leaf has the number 0"),
        ("a.dbr", DISCBRACKET.replace("0=", ""), "the leaf Nowy is not a number and a word"),
        ("a.mrg", "(S (NP a b))\n", "the word a does not stand alone"),
        (
            "a.conll",
            "1\ta\t_\t_\t_\t_\t7\tx\t_\t_\n",
            "sentence 1, line 1: the head of token 1, 7, is outside",
        ),
        ("a.iob", "Jan X-PER\n", "'X-PER' is not an entity label"),
    ],
)
def test_a_malformed_tree_is_named_and_costs_no_other(tmp_path, name, text, message):
    sound = {".export": NEGRA, ".dbr": DISCBRACKET, ".mrg": "(X (Y y))", ".iob": "a O"}
    sound |= {".conll": "1\ta\t_\t_\t_\t_\t0\tx\t_\t_", ".xml": ALPINO if "alpino" in text else TIGER}
    bad = write(tmp_path / "in" / name, text)
    write(bad.with_stem("z"), sound[bad.suffix])
    sentences, findings = read(tmp_path / "in")
    assert len(sentences) == len(findings.faults) == 1
    with pytest.raises(UserError, match=f"{name}.*{message}"):
        read_treebank(tmp_path / "in")


@pytest.mark.parametrize(("name", "broken"), [("a.dbr", "(X (Y 0=y)\n"), ("a.export", "#BOS 0\n")])
def test_an_unclosed_tree_does_not_swallow_the_next(tmp_path, name, broken):
    sound = DISCBRACKET if name == "a.dbr" else NEGRA[NEGRA.index("#BOS") :]
    sentences, findings = read(write(tmp_path / name, broken + sound * 2))
    assert (len(sentences), len(findings.faults)) == (2, 1)


def test_conllx_joins_a_tag_from_its_features(tmp_path):
    text = "1\tKot\tkot\tsubst\tsubst\tsg|nom|m2\t2\tsubj\t_\t_\n"
    text += "2\tśpi\tspać\tfin\tfin:sg:ter\tsg|ter\t0\troot\t_\t_\n"
    (sentence,) = read_treebank(write(tmp_path / "a.conll", text))
    assert sentence.column("tag") == ["subst:sg:nom:m2", "fin:sg:ter"]
    assert (sentence.column("head"), sentence.column("upos")) == ([2, 0], [None, None])


def test_plus_needs_no_ids_and_a_form_may_begin_with_a_hash(tmp_path):
    text = "# global.columns = FORM CONLL:NER\n# a comment\n#Syria\tS-LOC\n#\tO\n"
    (sentence,) = read_treebank(write(tmp_path / "a.conllup", text))
    assert (sentence.column("form"), sentence.column("ne")) == (["#Syria", "#"], ["B-LOC", "O"])


@pytest.mark.parametrize("kind", ["zip", "gztar", "xztar"])
def test_a_folder_inside_an_archive_reads_in_order_with_its_genres(tmp_path, kind):
    for name in ("test/web/10.iob", "test/web/9.iob", "test/law/1.iob", "train/web/1.iob"):
        write(tmp_path / "in" / name, f"{name} O\n")
    write(tmp_path / "in/test/LICENCE.txt", "Free.")
    archive = shutil.make_archive(tmp_path / "all", kind, tmp_path / "in")
    sentences, findings = read(tmp_path / archive / "test")
    assert [(one.genre, one.tokens[0].form[5:]) for one in sentences] == [
        ("law", "law/1.iob"),
        ("web", "web/9.iob"),
        ("web", "web/10.iob"),
    ]
    assert findings.changes() == ["1 files of other kinds passed over (*.txt)"]
    with pytest.raises(UserError, match="holds no dev"):
        read_treebank(f"{archive}/dev")


@pytest.mark.parametrize(("suffix", "codec"), [("gz", gzip), ("BZ2", bz2), ("xz", lzma), ("zst", zstandard)])
def test_a_compressed_file_reads_as_a_plain_one_unless_it_is_cut(tmp_path, suffix, codec):
    content = codec.compress(TIGER.encode())
    (sentence,), _ = read(write(tmp_path / f"a.xml.{suffix}", content))
    assert shape(sentence.phrases) == SHAPE
    with pytest.raises(UserError, match="cut off"):
        read_treebank(write(tmp_path / f"a.iob.{suffix}", codec.compress(b"Jan O\n")[:-4]))


TWO_FILES = {"a.iob": "Jan O\n", "b.iob": "Ewa O\n"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tar", tar_of(TWO_FILES)[:1024], "cut off or damaged after a.iob"),
        ("a.tar", tar_of(TWO_FILES)[:1538], "b.iob: the archive is cut off"),
        ("a.tar", tar_of(TWO_FILES).replace(b"b.iob", b"?.iob"), "not part of a sound tar"),
        ("a.zip", zip_of(TWO_FILES)[:-30], "cut off"),
        ("a.zip", zip_of({"../a.iob": "Jan O\n"}), "leads out of the archive"),
        ("a.tar.zst", zstandard.compress(tar_of({"a.iob": "\n" * (1 << 22)})), "over 300 times its size"),
        ("a.iob.zst", zstandard.compress(b" " * (1 << 22)), "over 300 times its size"),
        ("a.iob", b" " * 10_000_000, "limit of 10,000,000 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_or_endless_treebank_is_an_error(tmp_path, name, content, message):
    with pytest.raises(UserError, match=message):
        read(write(tmp_path / name, content))


def test_links_in_a_tar_are_followed_inside_it_only(tmp_path):
    write(tmp_path / "in/all/a.iob", "Jan O\n")
    (tmp_path / "in/test").mkdir()
    (tmp_path / "in/test/1.iob").symlink_to("../all/a.iob")
    (tmp_path / "in/test/2.iob").hardlink_to(tmp_path / "in/all/a.iob")
    archive = shutil.make_archive(tmp_path / "all", "bztar", tmp_path / "in")
    assert [one.column("form") for one in read_treebank(f"{archive}/test")] == [["Jan"], ["Jan"]]
    (tmp_path / "in/test/3.iob").symlink_to(tmp_path / "in/all/a.iob")
    with pytest.raises(UserError, match="leads out of the archive"):
        read_treebank(shutil.make_archive(tmp_path / "all", "tar", tmp_path / "in"))


def test_an_escape_for_no_character_stays_text(tmp_path):
    (sentence,) = read_treebank(write(tmp_path / "a.mrg", r"(S (N a\u0020\ud800))"))
    assert sentence.column("form") == [r"a \ud800"]


def test_a_folder_of_two_formats_asks_which(tmp_path):
    write(tmp_path / "a.xml", TIGER), write(tmp_path / "a.export", NEGRA)
    with pytest.raises(UserError, match="negra and tiger: name the format"):
        read(tmp_path)
    assert len(read(tmp_path, "negra")[0]) == 1


def test_xml_entities_reach_no_file(tmp_path):
    secret = write(tmp_path / "secret.txt", "hidden")
    text = f'<!DOCTYPE corpus [<!ENTITY e SYSTEM "{secret.as_uri()}">]>' + TIGER.replace(
        "<terminals>", "<terminals>&e;"
    )
    with pytest.raises(UserError, match="broken XML"):
        read_treebank(write(tmp_path / "a.xml", text))


@needs_shared
def test_nkjp_in_tei_agrees_with_nkjp_in_columns():
    def entities(sentences):
        return {
            tuple(one.column("form")): (one.column("ne"), one.column("tag"), one.column("lemma"))
            for one in sentences
        }

    tei = entities(read(SHARED / "data/formats/nkjp-tei.tar.zst")[0])
    columns = entities(read_treebank(SHARED / "data/gold/nkjp/test.conllup.zst"))
    common = [forms for forms in tei.keys() & columns.keys() if None not in columns[forms][1]]
    assert len(common) > 600
    assert sum(tei[forms] == columns[forms] for forms in common) / len(common) > 0.99
