"""The published contracts, generated from the code: `python -m annotator.schemas FOLDER`."""

import json
import sys
from pathlib import Path

from pydantic import TypeAdapter

from annotator.corpus.records import ShardRecord
from annotator.corpus.tables import TABLES
from annotator.model.card import Card
from annotator.projection.rules import ProjectionRules
from annotator.runtime.settings import AnnotationJob
from annotator.training.job import TrainingJob
from annotator.treebanks.rules import Rules

_DOCUMENTS = {
    "annotation-job": AnnotationJob,
    "training-job": TrainingJob,
    "shard-record": ShardRecord,
    "model-card": Card,
    "head-rules": Rules,
    "projection-rules": ProjectionRules,
}


def schemas() -> dict[str, str]:
    """Each file's name and content."""
    content: dict[str, object] = {
        f"{name}.schema.json": TypeAdapter(kind).json_schema() for name, kind in _DOCUMENTS.items()
    }
    content["columns.json"] = {
        table: [
            {
                "name": column.name,
                "type": str(column.type),
                "description": column.metadata[b"description"].decode(),
            }
            for column in schema
        ]
        for table, schema in TABLES.items()
    }
    return {name: json.dumps(value, indent=2, ensure_ascii=False) + "\n" for name, value in content.items()}


if __name__ == "__main__":
    for name, text in schemas().items():
        (Path(sys.argv[1]) / name).write_text(text, "utf-8")
