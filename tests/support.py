"""Helpers that tests of several packages share."""

import io
import os
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest import mock

import pytest

from annotator.cli.main import main

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs the data in ../shared")


def search_path(folder):
    """PYTHONPATH with one more folder."""
    return os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))


def annotator(*arguments, **options):
    """Run the command line as a user does."""
    command = [sys.executable, "-m", "annotator", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, **options)


def in_process(*arguments, cwd="."):
    """Run the command line in this process, which saves its imports. It must start no job."""
    command, output, errors = ["annotator", *map(str, arguments)], io.StringIO(), io.StringIO()
    with (
        mock.patch("sys.argv", command),
        mock.patch("signal.signal"),
        chdir(cwd),
        redirect_stdout(output),
        redirect_stderr(errors),
        pytest.raises(SystemExit) as end,
    ):
        main()
    return subprocess.CompletedProcess(command, end.value.code or 0, output.getvalue(), errors.getvalue())
