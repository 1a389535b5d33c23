# Stage 2 of jobs/pl-all.sh: the first stage goes on learning, with itself as the teacher that gold UD trees guide.
parameters:
  data: ../shared/data
  runs: runs

name: pl-large
description: Polish, all layers, as adapters on XLM-R large. For GPUs.
licence: CC BY-NC-SA 4.0
output: ${runs}/pl-large
start_from: ${runs}/pl-large-first
# Where these treebanks differ from the dictionary, it is mostly by a slip.
teach_lemmas: false

corpora_from: pl-large-first.yaml
corpora:
  # No corpus lists `sentences`, so the first stage's splitter is kept.
  - name: PDB
    layers: [segments, tag, lemma, upos, feats, dependencies, spines, ud]
    repeat: 0.7
  - name: PDB-UD, more sentences
    layers: [segments, tag, lemma, upos, feats, ud]
    teacher: ${runs}/pl-large-first
    repeat: 0.5
  - name: PDB-UD 2019
    layers: [segments, tag, lemma, upos, feats, ud]
    teacher: ${runs}/pl-large-first
    repeat: 0.4
  - name: Składnica
    repeat: 0.16
  - name: NKJP 1M
    repeat: 0.105
  - name: NKJP 1M, more press
    repeat: 0.12

weights: {tag: 1.5, dependencies: 2.5, ud: 2, entities: 3, spines: 0.3, feats: 0.3}
seed: 1
epochs: 4
decay_share: 0.8
batch_size: 600
learning_rate: 0.001
adapter_learning_rate: 0.0006
head_replays: 2
dropout: 0.1
