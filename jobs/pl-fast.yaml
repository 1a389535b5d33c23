# pl-fast, stage 7 of jobs/pl-all.sh: the small encoder learns from the same corpora and labels as pl-base.
parameters:
  data: ../shared/data
  runs: runs

name: pl-fast
description: Polish, all layers. The default model.
licence: CC BY-NC-SA 4.0
output: ${runs}/pl-fast
start_from: ${runs}/pl-fast-silver

corpora_from: pl-base.yaml
corpora:
  - {name: PDB, repeat: 5}
  - {name: "PDB-UD, more sentences", repeat: 4}
  - {name: PDB-UD 2018, repeat: 3}
  - {name: Składnica, repeat: 0.5}
  - {name: UD Polish-LFG, repeat: 1}
  - {name: NKJP 1M, repeat: 1.6, nameless_share: 1}
  - {name: Wikipedia and news, repeat: 2}
  - {name: KWJP samples, repeat: 1.8}

weights: {tag: 1.5, dependencies: 1.5, entities: 3, ud: 0.8, spines: 0.3, feats: 0.5}
epochs: 3
decay_share: 0.9
batch_size: 2000
learning_rate: 0.0025
dropout: 0.1
