import gzip

from documents_support import pdf, response, warc_record
from inputs_support import documents, items, outline

PAGE = warc_record("a", response(b"<p>Kot.</p>"))


def test_each_page_is_a_document_with_its_address(tmp_path):
    packed = gzip.compress("<title>T</title><p>Żółw śpi.</p>".encode("iso-8859-2"))
    headers = (
        "Content-Type: text/html; charset=ISO-8859-2\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked"
    )
    records = [
        warc_record("info", b"software: x", "warcinfo"),
        warc_record("get", b"GET / HTTP/1.1\r\n\r\n", "request"),
        warc_record("robots.txt", response(b"Disallow:", "Content-Type: text/plain")),
        warc_record("a", response(b"%x\r\n%b\r\n0\r\n\r\n" % (len(packed), packed), headers)),
        warc_record("b", response(b"<p>Nie ma.</p>", status="404 Not Found")),
        warc_record("c", response(b"PNG", "Content-Type: image/png")),
        warc_record("d", pdf(["Kot."]), "resource", "application/pdf"),
    ]
    found = items(tmp_path / "a.warc.gz", b"".join(map(gzip.compress, records)))
    assert outline(found) == ["Żółw śpi.", ("not_a_document", 5), ("unknown_format", 6), "Kot."]
    assert documents(found)[0][::2] == (
        "urn:a",
        {
            "title": "T",
            "url": "http://site.example/a",
            "crawled": "2021-01-02T03:04:05Z",
        },
    )


def test_a_line_of_wet_is_a_paragraph(tmp_path):
    record = warc_record("a", "Start\nŻółw śpi.".encode(), "conversion", "text/plain")
    [found] = items(tmp_path / "a.warc.wet", record)
    assert (found.document.text, found.document.lines) == ("Start\nŻółw śpi.", "paragraphs")


def test_damage_costs_its_own_record(tmp_path):
    content = PAGE + b"junk\nmore\n" + PAGE + PAGE.replace(b"Length: ", b"Length: x") + PAGE + PAGE[:-10]
    assert outline(items(tmp_path / "a.warc", content)) == [
        "Kot.", ("corrupt", 2), "Kot.", ("corrupt", 3), "Kot.", ("truncated", 5)
    ]  # fmt: skip


def test_a_page_past_the_limit_is_rejected_packed_or_not(tmp_path):
    huge = bytes(17 << 20)
    bomb = response(gzip.compress(huge, 1), "Content-Type: text/html\r\nContent-Encoding: gzip")
    content = warc_record("a", response(huge)) + warc_record("b", bomb) + PAGE
    assert outline(items(tmp_path / "a.warc", content)) == [("too_large", 1), ("too_large", 2), "Kot."]
