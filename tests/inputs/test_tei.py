from itertools import chain

import pytest
from inputs_support import documents, items, outline, tar_of, tei, tei_header, write, zip_of


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<head>I</head>\n<p>Był\n  <hi>so</hi>bie.</p><ab>A &amp; B</ab>", "I\n\nBył sobie.\n\nA & B"),
        ("<lg><l>Raz</l> <l>dwa</l></lg><u>Trzy<lb/>czte <lb break='no'/>ry</u>", "Raz\ndwa\n\nTrzy\ncztery"),
        (
            "<p>Szedł<note><p>Przypis.</p></note> dalej.</p><p>Koniec.</p>",
            "Szedł dalej.\n\nPrzypis.\n\nKoniec.",
        ),
        ("<p>G<choice> <sic>u</sic> <corr>ó</corr> </choice>ra<fw>12</fw><!-- x --></p>", "Góra"),
        ("<p>Do<gap><desc>plama</desc></gap>domu</p>", "Do domu"),
        ("<s><w join='right'>Tak</w>\n<pc>.</pc></s><s><w>Nie</w></s>", "Tak. Nie"),
        ("", ""),
        ("<p>Szła do<pb n='2'/>domu<cb/>i<milestone unit='x'/>już</p>", "Szła do domu i już"),
        (
            "<p>rozpa-<lb break='no'/>truje, rozpa\xad\n<pb break='no'/> <lb/>truje</p>",
            "rozpatruje, rozpatruje",
        ),
        ("<p>w War<pc force='weak'>-</pc><lb break='no'/>szawie</p>", "w Warszawie"),
        (
            "<p>biało-<lb break='no'/>-czerwony Bielsko-<lb break='no'/>Biała</p>",
            "biało-czerwony Bielsko-Biała",
        ),
        ("<p>20-<lb break='no'/>letni e<pc force='strong'>-</pc><lb break='no'/>mail</p>", "20-letni e-mail"),
        ("<p>a -<lb/>b</p>", "a -\nb"),
    ],
)
def test_markup_becomes_paragraphs(tmp_path, body, text):
    assert outline(items(tmp_path / "a.xml", tei(body))) == [text]


@pytest.mark.parametrize(
    ("body", "text", "sentences"),
    [
        ("<s><w>Kot</w><w>śpi</w><pc>.</pc></s><s><w>Pies</w></s>", "Kot śpi. Pies", "Kot|śpi|. / Pies"),
        ("<s><w>Był</w><w>em</w> <name><w>tu</w></name></s>", "Byłem tu", "Był|em|tu"),
        ("<s><w>A</w><w>b</w><pb/><w>c</w><w>d</w></s>", "A b c d", "A|b|c|d"),
        ("<s><w>A</w> <w>b</w></s><s><w>Był</w><w>em</w></s>", "A b Byłem", "A|b / Był|em"),
        ("<s><w join='right'>Był</w><w>em</w><w>tu</w></s>", "Byłem tu", "Był|em|tu"),
        ("<s><w><w>Był</w><w>em</w></w>\n<w> tu </w><w/></s>", "Byłem tu", "Byłem|tu"),
        ("<s><w>w</w><w>War<lb/>szawie</w></s>", "w Warszawie", "w|Warszawie"),
        ("<s><w>War</w><pc force='weak'>-</pc><lb break='no'/><w>szawie</w></s>", "Warszawie", "Warszawie"),
        ("<s><w>War</w><pc>-</pc>\n<lb break='no'/><w>szawie</w></s>", "Warszawie", "Warszawie"),
        ("<p><w>Tak</w><pc>.</pc><w>Nie</w></p><p><w>A</w></p>", "Tak. Nie\n\nA", "Tak|. / Nie / A"),
        ("<p><s><w>A</w><note><s><w>C</w></s></note><w>B</w></s></p>", "A B\n\nC", "A|B / C"),
    ],
)
def test_given_segments_and_sentences_are_kept(tmp_path, body, text, sentences):
    [record] = items(tmp_path / "a.xml", tei(body))
    assert record.document.text == text
    forms = ("|".join(text[start:end] for start, end in spans) for spans in record.document.sentences)
    assert " / ".join(forms) == sentences


def test_the_model_cuts_only_what_the_markup_does_not(tmp_path, fast):
    body = (
        "<head>Kot śpi, pies też.</head><p><s><w>Nie</w> <w>wierzę</w></s> <s><w>naprawdę</w></s>"
        "<s>Tak. To <w>on</w>, Jan.</s><s>i już</s></p><p>Pada deszcz. Wrócę jutro.</p>"
    )
    [record] = items(tmp_path / "a.xml", tei(body))
    sentences = {}
    for row in chain.from_iterable(batch.to_pylist() for batch in fast.stream([record.document])):
        sentences.setdefault((row["paragraph"], row["sentence"]), []).append(row["token"])
    assert {place: "|".join(tokens) for place, tokens in sentences.items()} == {
        (1, 1): "Kot|śpi|,|pies|też|.",
        (2, 2): "Nie|wierzę",
        (2, 3): "naprawdę",
        (2, 4): "Tak|.|To|on|,|Jan|.",
        (2, 5): "i|już",
        (3, 6): "Pada|deszcz|.",
        (3, 7): "Wrócę|jutro|.",
    }


def test_a_record_says_whether_its_words_were_annotated(tmp_path):
    content = "<teiCorpus>" + tei("<w>kota</w>") + tei("<w lemma='kot'>kota</w>") + "</teiCorpus>"
    assert [record.was_annotated for record in items(tmp_path / "a.xml", content)] == [False, True]


def test_the_header_becomes_fields(tmp_path):
    header = """<teiHeader><fileDesc>
      <titleStmt><title>Las : edycja</title><author>Anonim</author><author>Inny</author></titleStmt>
      <sourceDesc><bibl type="digitalSource"><date>2019</date></bibl>
        <bibl type="firstEdition"><title>Las</title><date when="1890">r. 1890</date></bibl></sourceDesc>
      </fileDesc><profileDesc><textClass><catRef scheme="#taxonomy-NKJP-type" target="#typ_lit"/></textClass>
      <textDesc><e:size xmlns:e="urn:eltec" key="short"/></textDesc></profileDesc></teiHeader>"""
    metadata = {"title": "Las", "date": "1890", "author": "Anonim; Inny", "type": "typ_lit", "size": "short"}
    found = items(tmp_path / "a.xml", tei("<p>Tak.</p>", header, ' xml:id="POL1"'))
    assert documents(found) == [("POL1", "Tak.", metadata)]


@pytest.mark.parametrize("pack", [None, tar_of, zip_of])
def test_an_nkjp_text_finds_its_header_wherever_it_lies(tmp_path, pack, caplog):
    files = {
        "a/text.xml": f"<teiCorpus>{tei('<ab>Raz.</ab>')}</teiCorpus>",
        "b/header.xml": tei_header("B"),
        "a/ann_named.xml": tei("<p><fs/></p>"),
        "b/text_structure.xml": tei("<u>Dwa.</u>"),
        "c/ann_named.xml": tei("<p><fs/></p>"),
        "a/header.xml": tei_header("A"),
    }
    if pack:
        found = items(tmp_path / f"n.{pack.__name__[:3]}", pack(files))
    else:
        for name, content in files.items():
            write(tmp_path / name, content)
        found = items(tmp_path)
    assert outline(found) == ["Raz.", "Dwa.", ("not_a_document", 1)]
    assert [metadata for _, _, metadata in documents(found)] == [{"title": "A"}, {"title": "B"}]
    assert "stand-off annotation are not read: 1" in caplog.text


def test_a_damaged_header_is_reported(tmp_path):
    write(tmp_path / "header.xml", "<teiHeader>")
    assert outline(items(tmp_path / "text.xml", tei("<p>Tak.</p>"))) == [("bad_header", 1)]


@pytest.mark.parametrize("bad", [b"<p>R & D</p>", b"<p>", b"<p>\xb3</p>", b"<p>&nbsp;</p>", b"<p>\0</p>"])
def test_a_bad_document_costs_only_itself(tmp_path, bad):
    lines = ["<teiCorpus>", *(tei(f"<p>{text}</p>") for text in ("A", "?", "C", "?", "E")), "</teiCorpus>"]
    found = outline(items(tmp_path / "a.xml", "\n".join(lines).encode().replace(b"<p>?</p>", bad)))
    assert found[::2] == ["A", "C", "E"]
    assert [position for _, position in found[1::2]] == [3, 5]


@pytest.mark.parametrize("header", ["<teiHeader><title:/></teiHeader>", "<teiHeader n:='1'/>"])
def test_a_bad_name_in_a_header_costs_only_its_document(tmp_path, header):
    content = f"<teiCorpus>{tei('A', header)}{tei('B')}</teiCorpus>"
    assert outline(items(tmp_path / "a.xml", content)) == [("bad_xml", 1), "B"]
    write(tmp_path / "header.xml", header)
    assert outline(items(tmp_path / "text.xml", tei("A"))) == [("bad_header", 1)]


def test_an_unfinished_document_does_not_swallow_the_next(tmp_path):
    content = f"<teiCorpus><TEI><text><p>A\n{tei('<p>B<!-- <TEI> --></p>')}</teiCorpus>"
    assert outline(items(tmp_path / "a.xml", content)) == [("bad_xml", 1), "B"]


def test_nested_documents(tmp_path):
    content = tei("<p>A</p>").replace("</TEI>", tei("<p>B</p>") + "</TEI>")
    assert outline(items(tmp_path / "a.xml", content)) == ["A", "B"]


def test_a_cut_off_corpus_keeps_its_whole_documents(tmp_path):
    content = f"<teiCorpus>{tei('<p>A</p>')}\n{tei('<p>B</p>')}</teiCorpus>"
    assert outline(items(tmp_path / "a.xml", content[:-30])) == ["A", ("bad_xml", 2)]


def test_encodings(tmp_path):
    content, path = tei("<p>Źdźbło</p>"), tmp_path / "a.xml"
    [reject] = items(path, content.encode("cp1250"))
    assert "--encoding" in reject.message
    assert outline(items(path, encoding="cp1250")) == ["Źdźbło"]
    declared = '<?xml version="1.0" encoding="ISO-8859-2"?>' + content
    assert outline(items(path, declared.encode("iso-8859-2"), encoding="cp1250")) == ["Źdźbło"]
    assert outline(items(path, content.encode("utf-16"))) == ["Źdźbło"]


@pytest.mark.parametrize(
    "doctype",
    [
        '<!DOCTYPE TEI [<!ENTITY e SYSTEM "{folder}/private.txt">]>',
        '<!DOCTYPE TEI SYSTEM "{folder}/private.dtd">',
        '<!DOCTYPE TEI [<!ENTITY % p SYSTEM "{folder}/private.dtd"> %p;]>',
    ],
)
def test_entities_reach_no_file(tmp_path, doctype):
    write(tmp_path / "private.txt", "poufne")
    write(tmp_path / "private.dtd", '<!ENTITY e "poufne">')
    doctype = doctype.format(folder=tmp_path.as_uri())
    [reject] = items(tmp_path / "a.xml", doctype + tei("<p>&e;</p>"))
    assert reject.reason == "bad_xml" and "poufne" not in repr(reject)
    write(tmp_path / "header.xml", doctype + tei_header("&e;"))
    [reject] = items(tmp_path / "text.xml", tei("<p>Tak.</p>"))
    assert reject.reason == "bad_header" and "poufne" not in repr(reject)


def test_includes_are_not_followed_and_own_entities_are_expanded(tmp_path):
    write(tmp_path / "private.txt", "poufne")
    include = f'<include xmlns="http://www.w3.org/2001/XInclude" parse="text" href="{tmp_path}/private.txt"/>'
    content = '<!DOCTYPE TEI SYSTEM "tei.dtd" [<!ENTITY e "tak">]>' + tei(f"<p>&e;{include}</p>")
    assert outline(items(tmp_path / "a.xml", content)) == ["tak"]


def test_limits(tmp_path):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    expanding = f'<!DOCTYPE TEI [<!ENTITY e0 "{"ha" * 500}">{entities}]>' + tei("<p>&e12;</p>")
    assert outline(items(tmp_path / "a.xml", expanding)) == [("bad_xml", 1)]
    assert outline(items(tmp_path / "a.xml", tei("<hi>" * 100_000))) == [("bad_xml", 1)]
    long = "a" * 11_000_000  # Past the parser's default limit on one run of text.
    assert outline(items(tmp_path / "a.xml", tei(f"<p>{long}</p>"))) == [long]
    assert outline(items(tmp_path / "a.xml", max_document_chars=100)) == [("too_large", 1)]


def test_other_xml_is_named(tmp_path):
    [reject] = items(tmp_path / "a.xml", "<html><p>Tak.</p></html>")
    assert reject.unreadable and "<html>" in reject.message
