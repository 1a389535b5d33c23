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
    ],
)
def test_markup_becomes_paragraphs(tmp_path, body, text):
    assert outline(items(tmp_path / "a.xml", tei(body))) == [text]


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
