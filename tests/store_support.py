"""A proxy on loopback before the tests' S3 server, which counts requests and makes them fail."""

import re
import threading
from contextlib import contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


def _error(status, code):
    return status, f"<?xml version='1.0'?><Error><Code>{code}</Code><Message>Not now</Message></Error>"


ANSWERS = {
    "internal": _error(500, "InternalError"),
    "slow down": _error(503, "SlowDown"),
    "unavailable": _error(503, "ServiceUnavailable"),
    "another store's code": _error(503, "XMinioServerNotInitialized"),
    "too many": _error(429, "TooManyRequests"),
    "gateway": (502, "<html><head><title>502</title></head><body><hr>Bad Gateway</body></html>"),
    "gateway timeout": (504, ""),
}
FAULTS = [*ANSWERS, "hung up", "cut short"]
"""Those that pass. The last two strike after the server has done what was asked."""
ANSWERS["denied"] = _error(403, "AccessDenied")


class Proxy(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, endpoint):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.target, self.endpoint = urlsplit(endpoint).netloc, f"http://127.0.0.1:{self.server_port}"
        self._lock = threading.Lock()
        self.reset()

    def reset(self, fault_for=lambda request: None):
        self._fault_for, self.requests, self.rounds_left = fault_for, [], []

    def fail_each_request_once(self, fault):
        self.reset(lambda request: fault if self.requests.count(request) == 1 else None)

    def in_lockstep(self, sizes):
        """Hold requests until a round of them is there, and refuse all from a round that does not fill."""
        self.reset(lambda _: None if self.rounds_left else "denied")
        self.rounds_left = [threading.Barrier(size, self._end_round, timeout=30) for size in sizes]

    def admit(self, request):
        """Returns the fault that it is to meet."""
        with self._lock:
            self.requests.append(request)
            fault, rounds = self._fault_for(request), self.rounds_left[:1]
        try:
            for barrier in rounds:
                barrier.wait()
        except threading.BrokenBarrierError:
            return "denied"
        return fault

    def _end_round(self):
        del self.rounds_left[0]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        path = re.sub("uploadId=[^&]+", "uploadId", self.path)
        body, fault = self._read_body(), self.server.admit((self.command, path))
        if fault in ANSWERS:
            status, content = ANSWERS[fault][0], ANSWERS[fault][1].encode()
            headers = {"Content-Length": len(content)}
        else:
            status, headers, content = self._forward(body)
        content = b"" if self.command == "HEAD" else content
        self.close_connection = fault in ("hung up", "cut short")
        if self.close_connection and (fault == "hung up" or not content):
            return
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if self.close_connection else content)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = answer

    def _read_body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def _forward(self, body):
        connection = HTTPConnection(self.server.target)
        connection.request(self.command, self.path, body, _end_to_end(self.headers))
        with connection.getresponse() as response:
            content = response.read()
            return response.status, {"Content-Length": len(content)} | _end_to_end(response.headers), content


def _end_to_end(headers):
    return {
        name.title(): value
        for name, value in headers.items()
        if name.lower() not in ("connection", "expect", "transfer-encoding")
    }


@contextmanager
def proxy_before(endpoint):
    with Proxy(endpoint) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        yield proxy
        proxy.shutdown()
