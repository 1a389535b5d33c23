"""HTML, PDF, office files, Markdown and subtitles."""

import gzip

import pytest
from documents_support import docx, epub, odt, pdf
from inputs_support import documents, items, outline, tar_of, write, zip_of

TEXT = "Tytuł\n\nŻółw śpi.\nKot też.\n\nraz"
BOOK = {"title": "Żuraw", "author": "Ewa Lis", "date": "2020-03-15"}
BODY = "<h1>Tytuł</h1><p>Żółw\n<b>śp</b>i.<br/>Kot też.</p><ul><li>raz</li></ul>"
PAGE = (
    '<html lang="pl"><head>{}<title>Żuraw</title><meta name="author" content="Ewa Lis">'
    '<meta property="article:published_time" content="2020-03-15"><script>var a;</script></head><body>'
    f'<nav><a href="/">Start</a></nav><div class="cookie-bar">Zgoda</div>{BODY}<p hidden>Nic</p>'
    '<p style="display: none">Nic</p><footer>Stopka</footer></body></html>'
)
FILES = {
    "a.docx": docx(
        "<p><r><t>Tytuł</t></r></p><p><r><t>Żółw śp</t></r><del><r><delText>x</delText></r></del>"
        "<ins><r><t>i.</t><br/><t>Kot też.</t></r></ins></p><p/>"
        "<tbl><tr><tc><p><r><t>raz</t></r></p></tc></tr></tbl>"
    ),
    "a.odt": odt(
        "<h>Tytuł</h><p>Żółw<note><note-citation>1</note-citation><note-body><p>raz</p></note-body></note>"
        "<s/>śpi.<line-break/>Kot też.</p>"
    ),
    "a.epub": epub(["<h1>Tytuł</h1>", BODY.partition("</h1>")[2]]),
    "a.md": "---\ntitle: Żuraw\nauthor: Ewa Lis\ndate: 2020-03-15\n---\n# Tytuł\n\n"
    "[Żółw](http://a.example)[^1] **śp**i.\nKot też.\n\n```\ncode\n```\n\n[^1]: raz\n",
}


@pytest.mark.parametrize("name", FILES)
def test_a_document_gives_its_paragraphs_and_metadata(tmp_path, name):
    assert documents(items(tmp_path / name, FILES[name])) == [(f"{name}#1", TEXT, BOOK)]


def test_documents_are_read_inside_archives_and_compression(tmp_path):
    packed = tar_of({"in.zip": zip_of(FILES), "a.PDF.gz": gzip.compress(pdf(["Kot."]))})
    assert outline(items(tmp_path / "a.tgz", gzip.compress(packed))) == [*[TEXT] * len(FILES), "Kot."]


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (PAGE.format(""), "utf-8"),
        (PAGE.format("").encode("utf-16"), "utf-8"),
        (PAGE.format("").encode("cp1250"), "cp1250"),
        (PAGE.format('<meta charset="iso-8859-2">'), "utf-8"),
        (PAGE.format('<META content="text/html; CHARSET=ISO-8859-2">').encode("iso-8859-2"), "cp1250"),
    ],
)
def test_a_page_gives_its_main_text_in_any_encoding(tmp_path, content, encoding):
    found = items(tmp_path / "a.html", content, encoding=encoding)
    assert documents(found) == [("a.html#1", TEXT, BOOK | {"language": "pl"})]


def test_an_article_is_found_among_menus_that_are_not_marked(tmp_path):
    menu = "".join(f'<li><a href="/{n}">Dział numer {n}</a></li>' for n in range(200))
    paragraphs = [
        f"To jest akapit numer {n}, który mówi o tym, co się wczoraj stało w mieście." for n in range(5)
    ]
    page = f"<ul>{menu}</ul><div class='post-content'><p>{'</p><p>'.join(paragraphs)}</p></div>"
    assert outline(items(tmp_path / "a.htm", page)) == ["\n\n".join(paragraphs)]


def test_a_bad_byte_outside_the_text_costs_nothing(tmp_path):
    page = b"<title>\xff</title><script>\xff</script>" + "<p>Żółw</p>".encode()
    assert documents(items(tmp_path / "a.html", page)) == [("a.html#1", "Żółw", {})]


def test_a_chapter_is_read_as_a_reader_shows_it(tmp_path):
    chapter = (
        '<title/><script src="a.js"/><nav>Spis</nav><p><a id="a"/>M&oacute;j<a href="n.xhtml">[1]</a><br>'
        'kot<span epub:type="pagebreak">7</span>.</p>'
    )
    assert outline(items(tmp_path / "a.epub", epub([chapter]))) == ["Mój\nkot."]


def test_unclosed_tags_lose_nothing(tmp_path):
    [text] = outline(items(tmp_path / "a.html", "<font><p>Kot" * 400 + "</html><p>Pies"))
    assert text.split() == ["Kot"] * 400 + ["Pies"]


def test_a_pdf_keeps_its_lines_and_loses_its_running_heads(tmp_path):
    lines = [["Sejm rozpa-", "truje dalej"], ["te ustawy."], ["Rok", "1999"], []]
    pages = [["Dziennik", *page, f"- {number} -"] for number, page in enumerate(lines, 7)]
    assert documents(items(tmp_path / "a.pdf", pdf(*pages, []))) == [
        (
            "a.pdf#1",
            "Sejm rozpa-\ntruje dalej\nte ustawy.\nRok\n1999",
            BOOK | {"pages": 5, "pages_without_text": 1},
        )
    ]


def test_a_sentence_that_recurs_is_no_running_head(tmp_path):
    assert outline(items(tmp_path / "a.pdf", pdf(*[["Kot pije."]] * 3))) == [
        "Kot pije.\nKot pije.\nKot pije."
    ]


def test_front_matter_keeps_its_values_as_written(tmp_path):
    source = "\ufeff---\r\nnr: 007\r\nrok: 2020\r\ntags: [a, b]\r\n---\r\n\tWcięty akapit."
    assert documents(items(tmp_path / "a.md", source)) == [
        ("a.md#1", "Wcięty akapit.", {"nr": "007", "rok": 2020, "tags": ["a", "b"]})
    ]


def test_subtitles_run_on_until_a_pause_after_a_sentence(tmp_path):
    source = (
        "\ufeff1\r\n00:00:01,000 --> 00:00:02,000\r\n<i>Żółw</i>\r\n\r\n"
        "2\r\n00:00:09,000 --> 00:00:10,000\r\n"
        "{\\an8}śpi.\r\n\r\n3\r\n00:00:20,000 --> 00:00:21,000\r\n- Tak?\r\n- Nie.\r\n"
    )
    found = items(tmp_path / "a.srt", source)
    assert documents(found) == [("a.srt#1", "Żółw\nśpi.\n\n- Tak?\n- Nie.", {"seconds": 21})]
    assert found[0].document.lines == "wrapped"
    assert items(tmp_path / "a.srt", lines="sentences")[0].document.lines == "sentences"


def test_vtt_gives_its_voices_and_header(tmp_path):
    source = (
        "WEBVTT - Żuraw\nLanguage: pl\n\nNOTE nic\n\nstart\n00:01.000 --> 00:02.000 line:0\n"
        "<v Ewa Lis>Ja &amp; ty.</v>\n<v.loud Jan>Nie\n\n00:02.000 --> 00:03.000\n<v Jan>dziś.\n"
    )
    [record] = items(tmp_path / "a.vtt", source)
    metadata = {"language": "pl", "title": "Żuraw", "seconds": 3}
    assert documents([record]) == [("a.vtt#1", "Ja & ty.\n\nNie\ndziś.", metadata)]
    assert record.speakers == ((0, 8, "Ewa Lis"), (10, 19, "Jan"))


def test_rolling_captions_give_each_line_once(tmp_path):
    cues = [" \nkot<00:00:01.500><c> śpi</c>", "kot śpi\n ", "kot śpi\npies<00:00:02.500><c> też</c>"]
    source = "WEBVTT\n\n" + "".join(f"00:0{n}.000 --> 00:0{n}.900\n{cue}\n\n" for n, cue in enumerate(cues))
    assert outline(items(tmp_path / "a.vtt", source)) == ["kot śpi\npies też"]


LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'1' * 64}>/U<{'2' * 64}>>>/ID[<01><01>]"
DRM = {"META-INF/encryption.xml": '<encryption><CipherReference URI="b/0.xhtml"/></encryption>'}
LAUGHS = '<!DOCTYPE d [<!ENTITY e0 "ha">{}]>'.format(
    "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
)
FAULTS = [
    ("a.pdf", pdf(["Kot."])[:200], "corrupt"),
    ("a.pdf", pdf(["Kot."], trailer=LOCK), "encrypted"),
    ("a.pdf", pdf([], []), "no_text"),
    ("a.pdf", pdf(*[["Scanned by a phone"]] * 3), "no_text"),
    ("a.docx", FILES["a.docx"][:-30], "corrupt"),
    ("a.docx", docx("<p><r><t>Kot"), "corrupt"),
    ("a.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
    ("a.docx", docx("<p/>"), "no_text"),
    ("a.docx", docx("<sdt>" * 5000 + "</sdt>" * 5000), "too_deep"),
    ("a.docx", docx("<p><r><t>&e12;</t></r></p>", LAUGHS), "corrupt"),
    ("a.odt", odt("<p>Kot</p>", "<m:encryption-data/>"), "encrypted"),
    ("a.epub", epub(["<p>Kot</p>"], DRM), "encrypted"),
    ("a.epub", epub(["<p>Kot</p>", None]), "corrupt"),
    ("a.html", "<nav><a href='/'>Start</a></nav><script>var a;</script>", "no_text"),
    ("a.html", "<p>Żółw śpi.</p>".encode("cp1250"), "bad_encoding"),
    ("a.html", "<div>" * 5000 + "Kot", "too_deep"),
    ("a.html.gz", gzip.compress(bytes(17 << 20), 1), "too_large"),
    ("a.md", ">" * 200 + " Kot", "too_deep"),
    ("a.md", "---\na: &a [1]\nb: [*a, *a]\n---\nKot", "bad_header"),
    ("a.md", "Kot " * 300, "too_large"),
    ("a.srt", "Kot", "corrupt"),
    ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nKot\n\n00:0x --> 00:04.000\nPies\n", "corrupt"),
]


@pytest.mark.parametrize(
    ("name", "content", "reason"), FAULTS, ids=[f"{name}-{why}" for name, _, why in FAULTS]
)
def test_a_faulty_file_is_a_reject_with_its_reason(tmp_path, name, content, reason):
    [reject] = items(tmp_path / name, content, max_document_chars=1000)
    assert (reject.reason, reject.unreadable) == (reason, True)


def test_no_other_file_is_opened(tmp_path):
    secret = write(tmp_path / "secret.txt", "Tajne").as_uri()
    files = {
        "a.docx": docx("<p><r><t>Kot &e;</t></r></p>", f'<!DOCTYPE d [<!ENTITY e SYSTEM "{secret}">]>'),
        "a.odt": odt(
            f'<p>Kot</p><section xmlns:x="http://www.w3.org/1999/xlink">'
            f'<section-source x:href="{secret}"/></section>'
        ),
        "a.epub": epub([f'<p>Kot</p><object data="{secret}"/>']),
        "a.html": f'<p>Kot</p><iframe src="{secret}"></iframe>',
        "a.md": f"Kot ![]({secret})",
    }
    found = items(tmp_path / "a.zip", zip_of(files))
    assert len(documents(found)) == len(files) and "Tajne" not in repr(found)
