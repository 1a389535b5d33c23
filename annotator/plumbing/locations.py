"""From a local path or an S3 address to a file system."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from pyarrow import fs

from annotator.errors import UserError

# The waits between them double from 50 ms, so a request outlasts an outage of 100 s.
_N_RETRIES = 12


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

    def connect(self, n_retries: int = _N_RETRIES) -> fs.FileSystem:
        if bool(self.access_key) != bool(self.secret_key):
            raise UserError("set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither")
        if self.endpoint or self.access_key:
            # The AWS library would still ask the instance metadata service for whatever is left unsaid.
            os.environ.setdefault("AWS_EC2_METADATA_DISABLED", "true")
        return fs.S3FileSystem(
            endpoint_override=self.endpoint,
            region=self.region or ("us-east-1" if self.endpoint else None),
            access_key=self.access_key,
            secret_key=self.secret_key,
            session_token=self.session_token,
            retry_strategy=fs.AwsDefaultS3RetryStrategy(n_retries),
            allow_delayed_open=True,  # A small file is then written in one request, not three.
        )


_reached: set[S3Access] = set()


def resolve(location: str | os.PathLike[str]) -> tuple[fs.FileSystem, str]:
    """The file system of a local path or an `s3://bucket/key` address, and the path within it."""
    scheme, separator, path = os.fspath(location).partition("://")
    if not separator:
        # Links are not followed: a link's own name says what format it holds.
        return fs.LocalFileSystem(), os.path.abspath(Path(location).expanduser())  # noqa: PTH100
    if scheme.lower() == "file":
        return resolve(path)
    if scheme.lower() != "s3":
        raise UserError(f"cannot open {scheme}:// locations: give a local path or an s3:// address")
    bucket = path.partition("/")[0]
    if not bucket or "@" in bucket or ("?" in path and "=" in path.partition("?")[2]):
        raise UserError(
            "an S3 address is s3://BUCKET/PATH; give the rest in AWS_ENDPOINT_URL, AWS_REGION, "
            "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
        )
    access = S3Access.from_environment()
    if access not in _reached:
        _require_answer(access, bucket)
        _reached.add(access)
    return access.connect(), path.rstrip("/")


def _require_answer(access: S3Access, bucket: str) -> None:
    """A mistyped endpoint is told at once. Only a store that has answered is waited for."""
    try:
        access.connect(n_retries=3).get_file_info(bucket)
    except OSError as error:
        if "NETWORK_CONNECTION" in str(error):
            raise UserError(f"no S3 store answers at {access.endpoint or 'Amazon'}: {error}") from error
