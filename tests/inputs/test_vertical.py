import pytest
from inputs_support import documents, items, outline, tei


def segments(record):
    document = record.document
    return [[document.text[start:end] for start, end in sentence] for sentence in document.sentences]


def spoken(record):
    return [(name, record.document.text[start:end]) for start, end, name in record.speakers]


def vertical(words):
    return words.replace(" ", "\n").replace("~", " ") + "\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n\r\n"])
def test_tokens_and_sentences_are_kept(tmp_path, line_end):
    source = vertical(
        "\ufeff<corpus> <text~id=\"t1\"~title='A~&amp;~B'> <p> <s~n=1> "
        "Zrobiłem\tzrobić <ne> m.in. </ne> R&amp;D . "
        "</s> <s> <3 < </s> </p> <s> Nowy~Jork </s> </text> </corpus>"
    )
    [record] = items(tmp_path / "a.vrt", source.replace("\n", line_end))
    assert documents([record]) == [("t1", "Zrobiłem m.in. R&D. <3 <\n\nNowy Jork", {"title": "A & B"})]
    assert segments(record) == [["Zrobiłem", "m.in.", "R&D", "."], ["<3", "<"], ["Nowy Jork"]]
    assert record.was_annotated


def test_glue_is_obeyed_and_bare_tokens_are_cut_into_sentences(tmp_path):
    [record] = items(tmp_path / "a.vert", vertical("Był <g/> em ! Tak <g/> ."))
    assert record.document.text == "Byłem ! Tak."
    assert segments(record) == [["Był", "em", "!"], ["Tak", "."]]


def test_damage_costs_its_own_document(tmp_path):
    source = vertical("<doc> A </doc> <doc> ż </doc> <doc> <text> B </text> </doc> <doc> C").encode("cp1250")
    assert outline(items(tmp_path / "a.vrt", source)) == ["A", ("bad_encoding", 4), "B", ("truncated", 12)]


def test_a_vertical_gives_its_speakers(tmp_path):
    source = vertical('<u~who="#Lis"> <p> A </p> <p> B </p> </u> C <s~speaker="Ewa~Żak"> D </s>')
    assert spoken(items(tmp_path / "a.vrt", source)[0]) == [("Lis", "A\n\nB"), ("Ewa Żak", "D")]


def test_tei_gives_its_speakers(tmp_path):
    body = (
        '<head>Debata</head><u who="#Nowak"><s><w>Zrobiłem</w><w>to</w></s><note>Oklaski</note></u>'
        '<u who="#Nic"><s/></u><u>Głos</u>'
        '<sp who="#a #b"><speaker>OBAJ</speaker><p>Raz.</p><p>Dwa.</p></sp><p>Koniec</p>'
    )
    [record] = items(tmp_path / "a.xml", tei(body))
    assert spoken(record) == [("Nowak", "Zrobiłem to"), ("a; b", "Raz.\n\nDwa.")]
