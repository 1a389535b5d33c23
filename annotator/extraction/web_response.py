"""The document in a record of a web archive."""

import io
from email.message import Message

from warcio.recordloader import ArcWarcRecord
from warcio.statusandheaders import StatusAndHeadersParser

from annotator.errors import InputError
from annotator.extraction import charsets, pdf, web_page
from annotator.extraction.result import MAX_PAGE_BYTES, Extracted


def extract(block: bytes, content_type: str, encoding: str) -> Extracted:
    """`block` is the record's content: a response with its HTTP headers, or a bare file."""
    if content_type.lower().startswith("application/http"):
        stream = io.BytesIO(block)
        headers = StatusAndHeadersParser([], verify=False).parse(stream)
        if not headers.get_statuscode().startswith("2"):
            raise InputError("not_a_document", f"the server answered {headers.statusline}")
        content_type = headers.get_header("Content-Type", "text/html")
        response = ArcWarcRecord("warc", "response", None, stream, headers, content_type, len(block))
        block = response.content_stream().read(MAX_PAGE_BYTES + 1)
    header = Message()
    header["Content-Type"] = content_type
    kind, charset = header.get_content_type(), header.get_content_charset()
    if kind not in ("text/html", "application/xhtml+xml", "text/plain", "application/pdf"):
        raise InputError("unknown_format", f"{kind} is not HTML, PDF or plain text")
    if len(block) > MAX_PAGE_BYTES:
        raise InputError("too_large", f"over {MAX_PAGE_BYTES >> 20} MiB unpacked")
    if kind == "application/pdf":
        return pdf.extract(block)
    if kind == "text/plain":
        return Extracted(charsets.checked(charsets.decoded(block, encoding, charset)))
    return web_page.extract(block, encoding, charset)
