"""Small input files for the tests of reading."""

import io
import json
import tarfile
import zipfile

from annotator.inputs import ReadOptions, Record, Reject, discover, read


def items(path, content=None, **settings):
    """Everything that reading `path` gives, after writing `content` to it."""
    if content is not None:
        write(path, content)
    options = ReadOptions(**settings)
    return [item for source in discover([path], options=options) for item in read(source, options)]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(_bytes(content))
    return path


def outline(found):
    """Each document as its text, and each reject as its reason and position."""
    return [
        item.document.text if isinstance(item, Record) else (item.reason, item.position) for item in found
    ]


def documents(found):
    return [
        (item.document.id, item.document.text, json.loads(item.metadata))
        for item in found
        if isinstance(item, Record)
    ]


def rejects(found):
    return [item for item in found if isinstance(item, Reject)]


def json_lines(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def tar_of(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            header = tarfile.TarInfo(name)
            header.size = len(_bytes(content))
            archive.addfile(header, io.BytesIO(_bytes(content)))
    return buffer.getvalue()


class _Pipe(io.BytesIO):
    def seek(self, *_):
        raise OSError


def zip_of(files, method=zipfile.ZIP_DEFLATED, *, piped=False):
    """A zip archive. Written to a pipe, it has each member's size after the data."""
    buffer = _Pipe() if piped else io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return buffer.getvalue()


def tei(body, header="", attributes=""):
    return (
        f'<TEI xmlns="http://www.tei-c.org/ns/1.0"{attributes}>{header}<text><body>{body}</body></text></TEI>'
    )


def tei_header(title):
    return f"<teiHeader><fileDesc><titleStmt><title>{title}</title></titleStmt></fileDesc></teiHeader>"


def _bytes(content):
    return content.encode() if isinstance(content, str) else content
