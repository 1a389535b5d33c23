"""A tiny model-labelled treebank and tiny encoders, so that training runs for real in seconds."""

from itertools import groupby

import torch
import yaml
from support import ROOT

from annotator.model.features import Featuriser
from annotator.plumbing.progress import Display
from annotator.text.dictionary import Dictionary
from annotator.text.word_cache import WordCache
from annotator.training.data.examples import Numberer, build_examples
from annotator.training.data.loading import load_data
from annotator.training.job import read_job
from annotator.training.run import train
from annotator.training.starting.initial import new_model

TEXT = (ROOT / "annotator" / "example.txt").read_text("utf-8")
TINY = {
    "kind": "small",
    "width": 48,
    "n_layers": 1,
    "n_heads": 2,
    "head_width": 8,
    "inner_width": 48,
    "word_width": 32,
    "subword_width": 8,
}


def write_treebank(path, table, *, ud=False):
    lines = []
    for _, group in groupby(table.to_pylist(), lambda row: row["sentence"]):
        lines.append("# text = given by the spacing")
        for row in group:
            misc = [f"NE={row['ne'].replace('|', ',')}"] + ["SpaceAfter=No"] * (not row["space_after"])
            arc = (row["ud_head"], row["ud_relation"]) if ud else (row["head"], row["relation"])
            cells = [row[name] for name in ("position", "token", "lemma", "upos", "tag", "feats")]
            lines.append("\t".join(map(str, [*cells, *arc, "_", "|".join(misc)])))
        lines.append("")
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return str(path)


def write_job(folder, corpora, **settings):
    job = {"name": "tiny", "output": str(folder / "model"), "corpora": corpora, "encoder": TINY}
    job |= {"head_width": 48, "min_rule_count": 1, "epochs": 2, "batch_size": 100, "learning_rate": 0.01}
    job |= {"dropout": 0.0, "device": "cpu", "threads": 1}
    (folder / "job.yaml").write_text(yaml.safe_dump(job | settings))
    return folder / "job.yaml"


def run_job(folder, corpora, **settings):
    return train(read_job(write_job(folder, corpora, **settings), {}))


def prepare_job(folder, corpora):
    """What a job has just before it trains: its data, model, numberers and examples."""
    job = read_job(write_job(folder, corpora), {})
    word_cache = WordCache(Dictionary())
    with Display() as display:
        data = load_data(job, word_cache, folder, "cpu", 1, display)
    model = new_model(job, data, word_cache)
    numberers = {name: Numberer(labels) for name, labels in model.vocabulary.labels.items()}
    featuriser = Featuriser(word_cache, model.vocabulary, None)
    names = [corpus.name for corpus in job.corpora]
    return (
        data,
        model,
        numberers,
        build_examples(data.train, featuriser, numberers, names, torch.device("cpu")),
    )


def agreement(table, other, column):
    """The share of `table`'s rows that `other` has too, with the same value."""
    rows, others = (
        set(zip(*(item[name].to_pylist() for name in ("doc_id", "start", "end", column)), strict=True))
        for item in (table, other)
    )
    return len(rows & others) / len(rows)


def write_encoder(folder, family, width=32, n_layers=1):
    """A Hugging Face encoder with random weights, and a tokenizer of the family's kind."""
    import tokenizers as tk
    import transformers as hf

    special = ["<s>", "<pad>", "</s>", "<unk>"]
    if family == "bert":
        tokenizer = tk.Tokenizer(tk.models.WordPiece(unk_token="<unk>"))
        tokenizer.pre_tokenizer = tk.pre_tokenizers.BertPreTokenizer()
        trainer = tk.trainers.WordPieceTrainer(vocab_size=300, special_tokens=special, show_progress=False)
    else:
        tokenizer = tk.Tokenizer(tk.models.Unigram())
        tokenizer.pre_tokenizer = tk.pre_tokenizers.Metaspace()
        trainer = tk.trainers.UnigramTrainer(
            vocab_size=300, special_tokens=special, unk_token="<unk>", show_progress=False
        )
    tokenizer.train_from_iterator([TEXT], trainer)
    template = "$A </s>" if family == "t5" else "<s> $A </s>"
    tokenizer.post_processor = tk.processors.TemplateProcessing(
        template, special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    hf.PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<pad>").save_pretrained(folder)

    common = {"vocab_size": tokenizer.get_vocab_size(), "pad_token_id": 1}
    if family == "t5":
        model = hf.T5Model(hf.T5Config(d_model=32, d_kv=16, d_ff=32, num_layers=1, num_heads=2, **common))
    else:
        sizes = {
            "hidden_size": width,
            "intermediate_size": width,
            "num_hidden_layers": n_layers,
            "num_attention_heads": 2,
        }
        model = hf.AutoModel.from_config(
            hf.AutoConfig.for_model(family, max_position_embeddings=26, **sizes, **common)
        )
    model.save_pretrained(folder)
    return str(folder)
