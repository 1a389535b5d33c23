# Stage 4 of jobs/pl-all.sh: MiniLM learns more of NKJP's entities, and stage 3's syntax on the same sentences.
parameters:
  data: ../shared/data
  runs: runs

name: pl-base-silver
licence: CC BY-NC-SA 4.0
output: ${runs}/pl-base-silver
start_from: ${runs}/pl-base-gold

corpora_from: pl-base-gold.yaml
corpora:
  - {name: PDB, repeat: 1}
  - {name: "PDB-UD, more sentences", repeat: 0.7}
  - {name: PDB-UD 2018, repeat: 0.3}
  - {name: Składnica, repeat: 0.2}
  - {name: UD Polish-LFG, repeat: 0.1}
  - name: NKJP 1M
    teacher: ${runs}/pl-fast-silver
    teacher_layers: [dependencies, spines, ud]
    repeat: 1
    nameless_share: 0.25

weights: {tag: 1.5, dependencies: 1.5, entities: 4, spines: 0.3, feats: 0.5}
epochs: 3
decay_share: 0.1
batch_size: 1200
learning_rate: 0.0015
pretrained_learning_rate: 0.0002
dropout: 0.1
