"""Finds input files and reads them as a stream of documents and rejects."""

from annotator.inputs.discovery import discover
from annotator.inputs.options import ReadOptions
from annotator.inputs.reading import read
from annotator.inputs.records import Record, Reject
from annotator.inputs.source import InputSource

__all__ = ["InputSource", "ReadOptions", "Record", "Reject", "discover", "read"]
