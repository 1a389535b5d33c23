"""The smallest PDF, DOCX, ODT, EPUB and WARC files that readers of those formats accept."""

from inputs_support import zip_of

DUBLIN_CORE = (
    '<metadata xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>Żuraw</dc:title>'
    "<dc:creator>Ewa Lis</dc:creator><dc:date>2020-03-15T10:00:00Z</dc:date></metadata>"
)


def pdf(*pages, trailer=""):
    """Each page is a list of lines in ASCII."""
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 595 842]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        "<</Title<FEFF017B0075007200610077>/Author(Ewa Lis)/CreationDate(D:20200315100000Z)>>",
    ]
    for lines in pages:
        stream = "BT /F 12 Tf 14 TL 72 800 Td " + " ".join(f"({line}) '" for line in lines) + " ET"
        objects += [
            f"<</Type/Page/Parent 2 0 R/Resources<</Font<</F 3 0 R>>>>/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        ]
    content, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(content):010} 00000 n \n"
        content += f"{number} 0 obj\n{body}\nendobj\n"
    table += f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R/Info 4 0 R{trailer}>>\n"
    return f"{content}{table}startxref\n{len(content)}\n%%EOF\n".encode()


def docx(body, prolog=""):
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    document = f'{prolog}<document xmlns="{namespace}"><body>{body}</body></document>'
    return zip_of({"word/document.xml": document, "docProps/core.xml": DUBLIN_CORE})


def odt(body, manifest=""):
    urn = "urn:oasis:names:tc:opendocument:xmlns"
    content = (
        f'<o:document-content xmlns:o="{urn}:office:1.0" xmlns="{urn}:text:1.0">'
        f"<o:body><o:text>{body}</o:text></o:body></o:document-content>"
    )
    listing = f'<m:manifest xmlns:m="{urn}:manifest:1.0">{manifest}</m:manifest>'
    return zip_of({"content.xml": content, "meta.xml": DUBLIN_CORE, "META-INF/manifest.xml": listing})


def epub(chapters, extra=()):
    """A chapter of None is listed but left out. They are stored last first."""
    numbers = range(len(chapters))
    manifest = "".join(
        f'<item id="c{n}" href="{n}.xhtml" media-type="application/xhtml+xml"/>' for n in numbers
    )
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    files = {
        "META-INF/container.xml": '<container><rootfile full-path="b/b.opf"/></container>',
        "b/b.opf": f"<package>{DUBLIN_CORE}<manifest>{manifest}</manifest><spine>{spine}</spine></package>",
    }
    for n in reversed(numbers):
        if chapters[n] is not None:
            files[f"b/{n}.xhtml"] = (
                f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{chapters[n]}</body></html>'
            )
    return zip_of(files | dict(extra))


def warc_record(name, block, kind="response", content_type="application/http; msgtype=response"):
    headers = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Record-ID: <urn:{name}>\r\n"
        f"WARC-Target-URI: http://site.example/{name}\r\nContent-Type: {content_type}\r\n"
        f"WARC-Date: 2021-01-02T03:04:05Z\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    return headers.encode() + block + b"\r\n\r\n"


def response(body, headers="Content-Type: text/html", status="200 OK"):
    return f"HTTP/1.1 {status}\r\n{headers}\r\n\r\n".encode() + body
