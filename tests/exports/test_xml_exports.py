import json
import re
from collections import defaultdict

import nltk
import pytest
import yaml
from exports_support import (
    AWKWARD,
    CAT,
    METADATA,
    constituents_of,
    document,
    entities_of,
    make_corpus,
    sentence,
)
from lxml import etree
from nltk.corpus.reader.nkjp import NKJPCorpusReader

from annotator.exports.formats import blacklab
from annotator.exports.job import export

ID = "{http://www.w3.org/XML/1998/namespace}id"


def elements(folder, pattern, tag):
    return [
        element for path in sorted(folder.glob(pattern)) for element in etree.parse(path).iter(f"{{*}}{tag}")
    ]


def feature(segment, name):
    value = segment.find(f".//{{*}}f[@name='{name}']/*")
    return None if value is None else value.get("value", value.text)


def test_blacklab_s_configuration_finds_every_layer(exported, sentences):
    """The paths of the .blf.yaml, evaluated on the XML as BlackLab would."""
    contents = yaml.safe_load((exported("blacklab") / "mixed.blf.yaml").read_text())["annotatedFields"][
        "contents"
    ]
    paths = {annotation["name"]: annotation["valuePath"] for annotation in contents["annotations"]}
    pdb, ud, phrases, names = contents["standoffAnnotations"]
    for element, rows in zip(elements(exported("blacklab"), "*.xml", "s"), sentences, strict=True):
        words = element.xpath(contents["wordPath"])
        places = {word.xpath(contents["tokenIdPath"])[0]: place for place, word in enumerate(words, 1)}

        def text(node, path):
            return node.xpath(f"string({path})")

        def covered(node, layer, places=places):
            return range(
                places[text(node, layer["spanStartPath"])], places[text(node, layer["spanEndPath"])] + 1
            )

        for name, column in {"word": "token", "lemma": "lemma", "tag": "tag"}.items():
            assert [text(word, paths[name]) for word in words] == [row[column] for row in rows]
        assert len(element.xpath(contents["punctPath"])) == sum(row["space_after"] for row in rows)
        for layer, prefix in [(pdb, ""), (ud, "ud_")]:
            arcs = [
                (
                    places.get(text(node, layer["sourcePath"]), 0),
                    places[text(node, layer["targetPath"])],
                    text(node, layer["valuePath"]),
                )
                for node in element.xpath(layer["path"])
            ]
            assert arcs == [(row[f"{prefix}head"], row["position"], row[f"{prefix}relation"]) for row in rows]
        by_id = defaultdict(list)
        for node in element.xpath(phrases["path"]):
            by_id[node.get("cat"), node.get("id")] += covered(node, phrases)
        assert sorted((cat, tuple(span)) for (cat, _), span in by_id.items()) == constituents_of(rows)
        found = [(node.get("type"), tuple(covered(node, names))) for node in element.xpath(names["path"])]
        assert sorted(found) == entities_of(rows)


def test_blacklab_metadata_keep_tabs_and_line_breaks(exported):
    fields = {meta.get("name"): meta.text for meta in elements(exported("blacklab"), "*.xml", "metadata")[1]}
    assert (fields["id"], fields["title"]) == ('a/b "c" <d>\t\n%20', METADATA["title"])


def test_blacklab_files_are_cut_between_documents(mixed, tmp_path, monkeypatch):
    monkeypatch.setattr(blacklab, "FILE_BYTES", 100)
    folder = export(mixed, "blacklab", tmp_path / "out").path
    assert [len(etree.parse(path).findall("doc")) for path in folder.glob("*.xml")] == [1] * 10


def test_nltk_reads_the_tei(exported, monkeypatch, tmp_path):
    folder = exported("tei")
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path), str(folder)])
    reader = NKJPCorpusReader(root=f"{folder}/", fileids="")
    plain, awkward = reader.fileids()[:2]
    assert len(reader.fileids()) == 10
    assert reader.sents([plain]) == ["Nowy kupiłem dom.", "Jan Kowalski ma kota.", "Jan Kowalski ma kota."]
    assert reader.tagged_words([plain], tags=["praet", "fin"]) == ["kupił", "ma", "ma"]
    assert reader.words([awkward]) == AWKWARD
    assert reader.header([awkward])[0]["title"] == METADATA["title"]


def test_tei_ranges_point_at_the_segments(exported, sentences):
    found = []
    for folder in sorted(exported("tei").glob("0*")):
        texts = {ab.get(ID): ab.text for ab in elements(folder, "text.xml", "ab")}
        for segment in elements(folder, "ann_segmentation.xml", "seg"):
            name, start, length = re.fullmatch(
                r"text.xml#string-range\((.*),(\d+),(\d+)\)", segment.get("corresp")
            ).groups()
            text, start = texts[name], int(start)
            assert ("{http://www.nkjp.pl/ns/1.0}nps" in segment.attrib) == (
                start > 0 and text[start - 1] != " "
            )
            found.append(text[start : start + int(length)])
    assert found == [row["token"] for rows in sentences for row in rows]


@pytest.mark.parametrize(
    ("name", "expected"), [("ann_groups.xml", constituents_of), ("ann_named.xml", entities_of)]
)
def test_tei_pointers_give_the_spans(name, expected, exported, sentences):
    def positions(target, by_id):
        if "#" in target:
            return [int(re.fullmatch(r"ann_morphosyntax.xml#morph_\d+\.(\d+)-seg", target)[1])]
        return [
            place for ptr in by_id[target].iter("{*}ptr") for place in positions(ptr.get("target"), by_id)
        ]

    for element, rows in zip(elements(exported("tei"), f"*/{name}", "s"), sentences, strict=True):
        by_id = {segment.get(ID): segment for segment in element}
        labels = (".".join(filter(None, [feature(one, "type"), feature(one, "subtype")])) for one in element)
        spans = (tuple(sorted(positions(id_, by_id))) for id_ in by_id)
        assert sorted(zip(labels, spans, strict=True)) == expected(rows)


def test_every_tei_pointer_has_a_target(exported):
    folder = next(exported("tei").glob("*random3"))
    trees = {path.name: etree.parse(path) for path in folder.glob("*.xml")}
    ids = {f"{name}#{id_}" for name, tree in trees.items() for id_ in tree.xpath("//@xml:id")}
    for name, tree in trees.items():
        for target in " ".join(tree.xpath("//@corresp | //@target | //@fVal")).split():
            if "string-range" not in target:
                assert (target if ".xml#" in target else f"{name}#{target.lstrip('#')}") in ids
    assert len(trees) == 8


def test_the_mtas_mapping_names_all_that_its_file_holds(exported):
    mapping = etree.parse(exported("tei") / "mtas.xml")
    mapped = {
        (one.get("name"), name) for one in mapping.iter("mapping") for name in one.xpath(".//post/item/@name")
    }
    for tag in ("w", "phr", "name"):
        held = {(tag, name) for one in elements(exported("tei"), "*/morph.xml", tag) for name in one.attrib}
        assert held and held - {("w", ID)} <= mapped
    assert [one.text for one in elements(exported("tei"), "000000002*/morph.xml", "word")] == AWKWARD
    assert (
        json.loads(next(exported("tei").glob("000000002*/doc.json")).read_text())["title"]
        == METADATA["title"]
    )


@pytest.mark.parametrize("format_name", ["tei", "blacklab", "tiger"])
def test_characters_that_xml_forbids_are_replaced_and_reported(format_name, tmp_path):
    text = document("d\x01", [[sentence(["a\x02b"], [0]), CAT]], {"title": "x\x00\ud800y"})
    summary = export(make_corpus(tmp_path / "corpus", [[text]]), format_name, tmp_path / "out")
    files = [summary.path] if format_name == "tiger" else list(summary.path.rglob("*.xml"))
    assert any(
        "a\ufffdb" in etree.tostring(tree, encoding="unicode") for tree in list(map(etree.parse, files))
    )
    assert any("U+FFFD" in note for note in summary.notes)
