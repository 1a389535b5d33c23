# Stage 4 of jobs/pl-all.sh: the teacher of pl-fast. It learns from the gold corpora alone.
parameters:
  data: ../shared/data
  runs: runs

name: pl-teacher
licence: CC BY-NC-SA 4.0
output: ${runs}/pl-teacher

encoder:
  kind: pretrained
  name: FacebookAI/xlm-roberta-base
  n_subwords: 24000
  # The lower eight of its twelve layers, for two thirds of the time.
  config: {num_hidden_layers: 8, attention_probs_dropout_prob: 0.0, hidden_dropout_prob: 0.1}
head_width: 256
raw_text:
  - ${data}/text/kwjp.jsonl.zst
  - ${data}/text/textbooks.jsonl.zst
  - ${data}/text/wikipedia.jsonl.zst
raw_text_credit: >-
  For the choice of subwords only: KWJP samples (IPI PAN, CC BY 4.0), OpenStax Polska (CC BY 4.0),
  Wikipedia contributors (CC BY-SA).

corpora_from: pl-small-teacher.yaml
corpora:
  - {name: PDB, repeat: 2}
  - {name: "PDB-UD, more sentences", repeat: 1.3}
  - {name: PDB-UD 2018, repeat: 0.8}
  - {name: Składnica, repeat: 0.5}
  - {name: UD Polish-LFG, repeat: 0.2}
  - {name: NKJP 1M, repeat: 0.14, nameless_share: 0.1}

weights: {dependencies: 3, ud: 2, entities: 2, lemma: 0.5, spines: 0.3, feats: 0.3}
epochs: 5
decay_share: 0.8
batch_size: 800
learning_rate: 0.0015
pretrained_learning_rate: 0.00008
dropout: 0.1
