"""Arrow's S3 file system, made to outlast an outage.

Arrow's own retries miss a 429 or a 503 whose code it does not know, and any error in a read that is shorter
than the error's text. They are also lost when the file system is sent to another process.
"""

import math
import os
import random
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from time import monotonic, sleep
from typing import Any, TypeVar

import pyarrow as pa
from pyarrow import fs

from annotator.errors import UserError

R = TypeVar("R")

# A store answers in tens of milliseconds, and a corpus has tens of thousands of small files.
N_CONNECTIONS = 64
PATIENCE_SECONDS = 180.0
_FIRST_WAIT_SECONDS = 0.1
_LONGEST_WAIT_SECONDS = 5.0
_PASSING = re.compile(
    r"AWS Error (NETWORK_CONNECTION|INTERNAL_FAILURE|SERVICE_UNAVAILABLE|SLOW_DOWN|THROTTLING|REQUEST_TIMEOUT"
    r"|NO_SUCH_UPLOAD|UNKNOWN \(HTTP status (408|429|5\d\d)\))"
)


@dataclass(frozen=True)
class S3Access:
    """How to reach S3. The driver reads it from its environment and hands it to the workers."""

    endpoint: str | None
    region: str | None
    access_key: str | None = field(repr=False)
    secret_key: str | None = field(repr=False)
    session_token: str | None = field(repr=False)

    @classmethod
    def from_environment(cls) -> "S3Access":
        def first(*names: str) -> str | None:
            return next((os.environ[name] for name in names if os.environ.get(name)), None)

        return cls(
            first("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"),
            first("AWS_REGION", "AWS_DEFAULT_REGION"),
            first("AWS_ACCESS_KEY_ID"),
            first("AWS_SECRET_ACCESS_KEY"),
            first("AWS_SESSION_TOKEN"),
        )

    def connect(self) -> "Store":
        return Store(self)


class Store(fs.S3FileSystem):
    """Looking, listing, `open_input_file`, writing whole files, copying and deleting are patient."""

    def __init__(self, access: S3Access) -> None:
        if bool(access.access_key) != bool(access.secret_key):
            raise UserError("set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither")
        if access.endpoint or access.access_key:
            # The AWS library would still ask the instance metadata service for whatever is left unsaid.
            os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")
        # Arrow opens as many connections as it has threads for I/O, or 25.
        pa.set_io_thread_count(max(N_CONNECTIONS, pa.io_thread_count()))
        super().__init__(
            endpoint_override=access.endpoint,
            region=access.region or ("us-east-1" if access.endpoint else None),
            access_key=access.access_key,
            secret_key=access.secret_key,
            session_token=access.session_token,
            retry_strategy=fs.AwsDefaultS3RetryStrategy(3),
            allow_delayed_open=True,  # A small file is then written in one request, not three.
        )
        self._access = access
        self._failing_since = math.inf

    def __reduce__(self) -> tuple[Any, ...]:
        return _shared_store, (self._access,)

    def require_answer(self, bucket: str) -> None:
        """A mistyped endpoint is told at once. Only a store that has answered is waited for."""
        try:
            super().get_file_info(bucket)
        except OSError as error:
            if "NETWORK_CONNECTION" in str(error):
                endpoint = self._access.endpoint or "Amazon"
                raise UserError(f"no S3 store answers at {endpoint}: {error}") from error

    def patiently(self, request: Callable[[], R]) -> R:
        """Repeat a request while its errors may pass. Once one has waited in vain, the next does not wait."""
        start, wait = monotonic(), _FIRST_WAIT_SECONDS
        while True:
            try:
                answer = request()
            except OSError as error:
                if not _PASSING.search(str(error)):
                    self._failing_since = math.inf
                    raise
                self._failing_since = min(self._failing_since, monotonic())
                if monotonic() - min(start, self._failing_since) > PATIENCE_SECONDS:
                    raise
                sleep(random.uniform(wait / 2, wait))  # So that a cluster's workers don't return all at once.
                wait = min(2 * wait, _LONGEST_WAIT_SECONDS)
            else:
                self._failing_since = math.inf
                return answer

    def get_file_info(self, paths_or_selector: Any) -> Any:
        return self.patiently(partial(super().get_file_info, paths_or_selector))

    def open_input_file(self, path: str) -> pa.NativeFile:
        return pa.PythonFile(_StoredFile(self, partial(super().open_input_file, path)), "r")

    def write_file(self, path: str, content: bytes) -> None:
        def upload() -> None:
            with self.open_output_stream(path, compression=None) as file:
                file.write(content)

        self.patiently(upload)

    def copy_file(self, source: str, destination: str) -> None:
        self.patiently(partial(super().copy_file, source, destination))

    def delete_file(self, path: str) -> None:
        self.patiently(partial(super().delete_file, path))


class _StoredFile:
    """What `pa.PythonFile` needs for reading."""

    def __init__(self, store: Store, open_file: Callable[[], pa.NativeFile]) -> None:
        self._store, self._open_file = store, open_file
        self._file = file = store.patiently(open_file)
        self.seek, self.tell, self.close = file.seek, file.tell, file.close

    @property
    def closed(self) -> bool:
        return bool(self._file.closed)

    def read(self, n_bytes: int) -> bytes:
        def request() -> bytes:
            try:
                return bytes(self._file.read(n_bytes))
            except OSError:
                self._open_file().close()  # The error of a short read does not tell that the file is gone.
                raise

        return self._store.patiently(request)


@cache
def _shared_store(access: S3Access) -> Store:
    """A worker keeps its connections from one shard to the next."""
    return Store(access)
