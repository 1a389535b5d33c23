"""Fuzzes one of the parsers with atheris: `python benchmarks/fuzz.py TARGET --output DIR`.

Any bytes must end in documents and rejects, or in a message for the user. An input that ends otherwise, or
takes seconds, is saved in DIR/findings, one for each place in the code, and the run goes on.
"""

import argparse
import io
import json
import logging
import re
import signal
import sys
import tarfile
import tempfile
import traceback
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import pairwise
from pathlib import Path

import atheris

sys.path.append(str(Path(__file__).parents[1] / "tests"))

with atheris.instrument_imports(include=["annotator"]):
    from documents_support import docx, epub, odt, pdf, response, warc_record
    from pyarrow.fs import LocalFileSystem

    from annotator.errors import UserError
    from annotator.inputs import InputSource, ReadOptions, Record, read
    from annotator.treebanks.conversion.writing import write_treebank
    from annotator.treebanks.findings import Findings
    from annotator.treebanks.formats import nkjp
    from annotator.treebanks.formats.conllu.writer import write as write_conllu
    from annotator.treebanks.heads import add_heads
    from annotator.treebanks.reading import read_as_is, read_treebank, rules_for

CPU_SECONDS = 2
NEXT_FILE = b"\f"
NKJP_FILES = (nkjp.MORPHOSYNTAX, "ann_named.xml", "ann_dependencies.xml")

CONLLU = """\
# newdoc id = a
# exact_doc_id = "a"
# metadata = {"rok": 2020}
# text = Jan spał by.
1\tJan\tJan\tPROPN\tsubst:sg:nom:m1\t_\t2\tsubj\t_\tSpine=NP>N|Attach=S:1|NE=B-persName,B-persName.forename
2-3\tspałby\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No
2\tspał\tspać\tVERB\tpraet:sg:m1\tAspect=Imp\t0\troot\t_\tSpine=ROOT>S>V|UdHead=0|UdRel=root
3\tby\tby\tAUX\tpart\t_\t2\tcond\t_\tAttach=S:1|ExactForm=b%79|ExactLemma=%5F
4\t.\t.\tPUNCT\tinterp\t_\t2\tpunct\t_\tSpine=Punct|Attach=ROOT:1

"""
TEI = """<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE TEI [<!ENTITY e "tak">]><teiCorpus>
<TEI xml:id="a"><teiHeader><fileDesc><titleStmt><title level="j">T</title></titleStmt><sourceDesc>
<bibl type="firstEdition"><date when="1890"/><idno type="i">1</idno></bibl></sourceDesc></fileDesc>
<profileDesc><textClass><catRef scheme="#s" target="#t"/></textClass></profileDesc></teiHeader>
<text><p>Ro-<lb break="no"/>k<note>&e;</note><choice><sic>u</sic><corr>ó</corr></choice><gap/></p></text>
</TEI>
<TEI><text><s><w join="right">A</w><pc force="weak">-</pc><pb/><w>B<w>y</w></w></s><l>C</l>
<u who="#a">D<note>E</note></u><sp who="b"><speaker>F</speaker><p>G</p></sp></text></TEI>
</teiCorpus>"""
VERTICAL = b'<doc id="a" n=1>\n<p who="#b">\n<s>\nA\ta\n<g/>\n&lt;\n</s>\n</p>\n.\nB\n</doc>\nC\n'
PAGE = b'<meta charset="cp1250"><title>T</title><nav><a href="/">N</a></nav><main><p>A<br>\xbf</main>'
MARKDOWN = b"---\na: [1, 2020-01-02]\n---\n# A\n\n> *B*[^1]\n\n|a|\n|-|\n|<b>c|\n\n[^1]: D\n"
CUE = b"1\n00:00:01.000 --> 00:00:02.000\n<v A>B.\n<i>C</i>\n\n"


def documents(name: str) -> Callable[[bytes, Path], None]:
    """Reads as `annotator run` does, with a limit that short inputs can reach."""
    options, filesystem = ReadOptions(max_document_chars=300), LocalFileSystem()

    def check(content: bytes, folder: Path) -> None:
        (path := folder / name).write_bytes(content)
        items = list(read(InputSource(str(path), name, len(content), "", str(path), filesystem), options))
        assert items
        for item in items:
            if isinstance(item, Record):
                document = item.document
                f"{item.source}{document.id}{document.text}{item.metadata}".encode()
                assert isinstance(json.loads(item.metadata), dict)
                spans = [span for sentence in document.sentences or () for span in sentence]
                spans = sorted([*spans, *document.unsegmented])
                assert all(document.text[start:end].strip() for start, end in spans)
                assert all(one[1] <= other[0] for one, other in pairwise(spans))
                assert all(0 <= start < end <= len(document.text) for start, end, _ in item.speakers)
                # The TEI reader marks its text with characters that XML cannot hold.
                assert name != "a.xml" or not re.search("[\0-\x08\x0e-\x1f]", document.text)
            else:
                f"{item.source}{item.message}{item.doc_id}".encode()

    return check


def treebank(format_: str) -> Callable[[bytes, Path], None]:
    """Reads and gives heads, as `annotator train` and `annotator treebank` do."""
    rules = cache(rules_for)

    def check(content: bytes, folder: Path) -> None:
        names = NKJP_FILES if format_ == "tei" else ("treebank",)
        for name, part in zip(names, content.split(NEXT_FILE, len(names) - 1), strict=False):
            (folder / name).write_bytes(part)
        findings = Findings()
        try:
            sentences, _ = read_as_is(folder / names[0], format_, None, findings)
            sentences = add_heads(sentences, rules(format_, None), None, findings)
        except UserError:
            return
        finally:
            for name in names:
                (folder / name).unlink(missing_ok=True)
        for sentence in sentences:
            assert sentence.tokens
            f"{sentence.id}{sentence.text}".encode()
            with suppress(ValueError):
                write_conllu([sentence], "pdb", Findings(strict=True))

    return check


def converted(format_: str) -> bytes:
    """The sample sentence in a treebank format."""
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "a.conllu"), Path(folder, "converted")
        source.write_text(CONLLU, "utf-8")
        write_treebank(read_treebank(source), format_, target, Findings())
        if target.is_file():
            return target.read_bytes()
        return NEXT_FILE.join(next(target.rglob(name)).read_bytes() for name in NKJP_FILES)


def archive(suffix: str) -> bytes:
    files = {"ż/a.txt": b"Kot", "b/text.xml": b"<TEI><text>A</text></TEI>", "b/header.xml": b"<teiHeader/>"}
    buffer = io.BytesIO()
    if suffix == "zip":
        methods = (zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_STORED)
        with zipfile.ZipFile(buffer, "w") as packed:
            for (name, content), method in zip(files.items(), methods, strict=True):
                packed.writestr(zipfile.ZipInfo(name), content, method)
        return buffer.getvalue()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name, content in files.items():
            header = tarfile.TarInfo(name)
            header.size = len(content)
            tar.addfile(header, io.BytesIO(content))
    return buffer.getvalue()[:5120]


def treebanks(*formats: str) -> list[tuple[Callable[[bytes, Path], None], bytes]]:
    return [(treebank(format_), converted(format_)) for format_ in formats]


# A target's readers, each with a sample. An input's first byte chooses the reader.
TARGETS: dict[str, Callable[[], list[tuple[Callable[[bytes, Path], None], bytes]]]] = {
    "json": lambda: [
        (documents("a.json"), b'[{"id": 1, "text": "A\\u0105", "a": {"b": [1.5]}},\n {"text": "B"}]'),
        (documents("a.json"), b'{"name": "n", "documents": [{"text": "A"}, {"Text": "B", "id": null}]}'),
        (documents("a.jsonl"), b'{"id": 1e3, "text": "A"}\r\n\n{"text": "B", "n": NaN}\n'),
    ],
    "tables": lambda: [
        (documents("a.csv"), b'sep=;\nTitle\nid;text;a;a;\n1;"A\n""B""";;;\r\n\n2;C;1;2;3\n'),
        (documents("a.tsv"), b'id\ttext\n1\t"A.\n2\tB\n3\tC"\n4\t"D\nE"\n'),
    ],
    "tei": lambda: [(documents("a.xml"), TEI.encode())],
    "conllu": lambda: [
        (documents("a.conllu"), CONLLU.encode()),
        *treebanks("conllu", "conllup", "conllx", "iob"),
    ],
    "vertical": lambda: [(documents("a.vrt"), VERTICAL)],
    "web": lambda: [
        (documents("a.html"), PAGE),
        (documents("a.warc"), warc_record("a", response(PAGE)) * 2),
        (documents("a.wet"), warc_record("a", b"A\nB", "conversion", "text/plain") * 2),
    ],
    "documents": lambda: [
        (documents("a.pdf"), pdf(["A", "b-", "c", "1"], ["A", "d", "2"])),
        (documents("a.docx"), docx("<p><r><t>A</t></r></p>")),
        (documents("a.odt"), odt("<p>A</p>")),
        (documents("a.epub"), epub(["<p>A</p>"])),
        (documents("a.md"), MARKDOWN),
        (documents("a.srt"), CUE.replace(b".0", b",0") * 2),
        (documents("a.vtt"), b"WEBVTT\nKind: a\n\n" + CUE * 2),
    ],
    "archives": lambda: [(documents(f"a.{suffix}"), archive(suffix)) for suffix in ("tar", "zip")],
    "text-trees": lambda: treebanks("penn", "discbracket", "negra"),
    "xml-trees": lambda: treebanks("tiger", "alpino", "tei"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--output", type=Path, required=True, help="Keeps the inputs, so a rerun goes on.")
    parser.add_argument("--seconds", type=int, default=600)
    options = parser.parse_args()
    readers = TARGETS[options.target]()
    inputs, findings = options.output / options.target, options.output / "findings"
    scratch = options.output / f"{options.target}.scratch"
    for folder in (inputs, findings, scratch):
        folder.mkdir(parents=True, exist_ok=True)
    for number, (_, sample) in enumerate(readers):
        (inputs / f"sample-{number}").write_bytes(bytes([number]) + sample)
    logging.disable()
    seen: set[str] = set()

    def too_slow(*_: object) -> None:
        raise KeyboardInterrupt(f"over {CPU_SECONDS} CPU seconds")  # No reader catches this one.

    def try_one(data: bytes) -> None:
        if not data:
            return
        signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
        try:
            readers[data[0] % len(readers)][0](data[1:], scratch)
        except (Exception, KeyboardInterrupt) as error:
            if isinstance(error, KeyboardInterrupt) and not error.args:
                raise
            frames = traceback.extract_tb(error.__traceback__)
            frame = next((one for one in reversed(frames) if "annotator" in one.filename), frames[-1])
            name = f"{options.target}-{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}"
            if name not in seen:
                seen.add(name)
                (findings / name).write_bytes(data[1:])
                print(f"Finding {name}\n{traceback.format_exc()}", file=sys.stderr)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    signal.signal(signal.SIGVTALRM, too_slow)
    flags = [f"-max_total_time={options.seconds}", f"-artifact_prefix={findings}/", "-max_len=8192"]
    atheris.Setup([sys.argv[0], str(inputs), *flags], try_one)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
