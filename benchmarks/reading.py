"""Reading in a whole job: small files from a slow store, and the driver's share of the CPU time.

    python benchmarks/reading.py NKJP.tar.zst TEXTS.jsonl.zst [--workers 2] [--only store|nkjp|html]

The store is a stand-in for S3 on loopback that answers each request after 25 ms. Its figure is for the whole
command, with start-up, listing and annotating; a file holds 200 characters, so that the store decides.

The archive is repeated with other texts, and each text of the JSON Lines becomes a web page. The driver's
share is given twice: of a whole job, and of what that job takes beyond one that is a sixth as large. The
second leaves out the start-up of every process, and is what a long job comes to. The floor is for that one.
"""

import argparse
import html
import io
import multiprocessing
import os
import sys
import tarfile
import tempfile
import time
from bisect import bisect_right
from contextlib import suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle, islice
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import psutil
import pyarrow as pa
from measuring import read_texts

from annotator.corpus.reader import Corpus

LATENCY = 0.025
FILES_FLOOR, SHARE_FLOOR = 300, 0.01
N_FILES, N_COPIES, N_PAGES = 6000, 150, 6000
SMALL = 6

MENU = "".join(f'<li><a href="/dzial/{number}">Dział {number}</a></li>' for number in range(60))
PAGE = (
    '<!doctype html><html lang="pl"><head><meta charset="utf-8"><title>Strona {number}</title></head>'
    f"<body><nav><ul>{MENU}</ul></nav><article>{{paragraphs}}</article><footer>Redakcja</footer></body></html>"
)


class SlowStore(BaseHTTPRequestHandler):
    """Lists and serves the files of one bucket. A real server would take the job's cores."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        time.sleep(LATENCY)
        address = urlsplit(self.path)
        key, query = address.path.removeprefix("/bucket").lstrip("/"), dict(parse_qsl(address.query))
        content = self.server.files.get(key) if key else self.listing(query)
        status = 404 if content is None else 200
        if content and (wanted := self.headers["Range"]):
            first, last = map(int, wanted.removeprefix("bytes=").split("-"))
            status, content = 206, content[first : last + 1]
        self.send_response_only(status)
        self.send_header("Content-Length", len(content or b""))
        self.send_header("Last-Modified", "Mon, 01 Jan 2024 00:00:00 GMT")
        self.end_headers()
        if self.command == "GET" and content:
            self.wfile.write(content)

    do_HEAD = do_GET

    def listing(self, query):
        files = self.server.files
        keys = [key for key in files if key.startswith(query.get("prefix", ""))]
        keys = keys[bisect_right(keys, query.get("continuation-token", "")) :]
        page = keys[: min(1000, int(query.get("max-keys", 1000)))]
        parts = [
            f"<Contents><Key>{key}</Key><Size>{len(files[key])}</Size>"
            "<LastModified>2024-01-01T00:00:00.000Z</LastModified></Contents>"
            for key in page
        ]
        if page != keys:
            parts.append(
                f"<IsTruncated>true</IsTruncated><NextContinuationToken>{page[-1]}</NextContinuationToken>"
            )
        return (
            f"<ListBucketResult><KeyCount>{len(page)}</KeyCount>{''.join(parts)}</ListBucketResult>".encode()
        )


class StoreServer(ThreadingHTTPServer):
    request_queue_size = 1024


def run_job(source, folder, n_workers, n_documents, variables=()):
    """Wall seconds, and the CPU seconds of the driver and of all the job's processes."""
    output = tempfile.mkdtemp(dir=folder)
    command = [sys.executable, "-m", "annotator", "run", str(source), "--output", output, "--gpus", "0"]
    start, seconds = time.perf_counter(), {}
    with tempfile.TemporaryFile("w+") as log:
        job = psutil.Popen(
            [*command, "--workers", str(n_workers)], stdout=log, stderr=log, env=os.environ | dict(variables)
        )
        is_running = True
        while is_running:  # A process that has ended keeps its own time until it is waited for.
            is_running = not os.waitid(os.P_PID, job.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            for process in (job, *job.children(recursive=True)):
                with suppress(psutil.Error):
                    seconds[process.pid] = sum(process.cpu_times()[:2])
            time.sleep(0.2 * is_running)
        wall = time.perf_counter() - start
        if job.wait():
            log.seek(0)
            sys.exit(log.read())
    if (found := Corpus.open(output).counts.documents) != n_documents:
        sys.exit(f"{source} gave {found:,} documents and not {n_documents:,}")
    return wall, seconds[job.pid], sum(seconds.values())


def small_files(texts, folder, n_workers, scale):
    pieces = (text[start : start + 200] for text in texts for start in range(0, len(text), 200))
    with StoreServer(("127.0.0.1", 0), SlowStore) as store:
        store.files = {
            f"in/{number:06d}.txt": next(pieces).encode() for number in range(int(N_FILES * scale))
        }
        server = multiprocessing.get_context("fork").Process(target=store.serve_forever, daemon=True)
        server.start()
        variables = dict.fromkeys(["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"], "benchmark")
        variables["AWS_ENDPOINT_URL_S3"] = f"http://127.0.0.1:{store.server_port}"
        try:
            wall, _, total = run_job("s3://bucket/in/", folder, n_workers, len(store.files), variables)
        finally:
            server.kill()
    speed = len(store.files) / wall
    print(f"{len(store.files):,} small files in {wall:.1f} s ({total:.1f} s of CPU): {speed:,.0f} a second")
    return speed >= FILES_FLOOR


def write_archive(sample, folder, n_copies):
    """Returns its path, and how many documents it has."""
    with tarfile.open(fileobj=pa.input_stream(sample), mode="r|") as archive:
        files = {member.name: archive.extractfile(member).read() for member in archive if member.isfile()}
    path = folder / f"nkjp{n_copies}.tar.zst"
    with (
        pa.output_stream(path) as stream,
        tarfile.open(fileobj=stream, mode="w|", bufsize=1 << 16) as archive,
    ):
        for copy in range(n_copies):
            for name, content in files.items():
                if name.endswith("/text.xml"):
                    content = content.replace(b"</ab>", b" Kopia %d.</ab>" % copy, 1)
                member = tarfile.TarInfo(f"{copy}/{name.removeprefix('./')}")
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
    return path, n_copies * sum(name.endswith("/text.xml") for name in files)


def write_pages(texts, folder, n_pages):
    (path := folder / f"pages{n_pages}").mkdir()
    for number, text in enumerate(islice(cycle(texts), n_pages)):
        paragraphs = "".join(f"<p>{html.escape(line)}</p>" for line in text.splitlines())
        (path / f"{number:05d}.html").write_text(PAGE.format(number=number, paragraphs=paragraphs))
    return path, n_pages


def driver_share(name, write, size, folder, n_workers):
    inputs = [write(max(1, int(size / part))) for part in (SMALL, 1)]
    small, large = (run_job(source, folder, n_workers, n_documents) for source, n_documents in inputs)
    share = (large[1] - small[1]) / (large[2] - small[2])
    print(
        f"{name}, {inputs[1][1]:,} documents in {large[0]:.1f} s: the driver takes {large[1]:.2f} of "
        f"{large[2]:.1f} CPU seconds, {large[1] / large[2]:.1%}; without start-up {share:.2%}"
    )
    return share < SHARE_FLOOR


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("archive")
    parser.add_argument("texts")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--only", choices=["store", "nkjp", "html"])
    parser.add_argument("--scale", type=float, default=1, help="of the inputs' sizes")
    options = parser.parse_args()
    texts, n_workers, scale = read_texts(options.texts), options.workers, options.scale
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        archive, pages = partial(write_archive, options.archive, folder), partial(write_pages, texts, folder)
        cases = {
            "store": partial(small_files, texts, folder, n_workers, scale),
            "nkjp": partial(driver_share, "An NKJP archive", archive, N_COPIES * scale, folder, n_workers),
            "html": partial(driver_share, "HTML", pages, N_PAGES * scale, folder, n_workers),
        }
        if failed := [name for name, case in cases.items() if options.only in (None, name) and not case()]:
            sys.exit(f"below the floor: {', '.join(failed)}")


if __name__ == "__main__":
    main()
