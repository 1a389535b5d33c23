"""From a local path or an S3 address to a file system."""

import os
from pathlib import Path

from pyarrow import fs

from annotator.errors import UserError
from annotator.plumbing.store import S3Access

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
    store = access.connect()
    if access not in _reached:
        store.require_answer(bucket)
        _reached.add(access)
    return store, path.rstrip("/")
