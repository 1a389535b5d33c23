# pl-base, stage 6 of jobs/pl-all.sh: MiniLM learns from the gold corpora and from the teacher's labels.
parameters:
  data: ../shared/data
  runs: runs

name: pl-base
description: Polish, all layers, on a pretrained multilingual encoder.
licence: CC BY-NC-SA 4.0
output: ${runs}/pl-base
start_from: ${runs}/pl-base-silver

corpora_from: pl-base-gold.yaml
corpora:
  - {name: PDB, repeat: 2}
  # The teacher has learnt these three corpora's UD trees, which guide its trees in the PDB scheme.
  - name: PDB-UD, more sentences
    teacher: ${runs}/pl-teacher
    teacher_layers: [dependencies, spines]
    repeat: 2
  - name: PDB-UD 2018
    teacher: ${runs}/pl-teacher
    teacher_layers: [dependencies, spines]
    repeat: 2
  - name: UD Polish-LFG
    teacher: ${runs}/pl-teacher
    teacher_layers: [dependencies, spines]
    repeat: 0.5
  - {name: Składnica, repeat: 0.3}
  - name: NKJP 1M
    teacher: ${runs}/pl-teacher
    teacher_layers: [dependencies, spines, ud]
    repeat: 1
    nameless_share: 0.5
  - name: Wikipedia and news
    credit: Wikipedia contributors (CC BY-SA); NTREX-128, Microsoft (CC BY-SA 4.0).
    text: ["${data}/text/wikipedia.jsonl.zst", "${runs}/ntrex.txt"]
    teacher: ${runs}/pl-teacher
  - name: KWJP samples
    credit: IPI PAN (CC BY 4.0).
    text: ["${data}/text/kwjp.jsonl.zst"]
    teacher: ${runs}/pl-teacher
    teacher_layers: [dependencies, spines, ud, entities]
    repeat: 0.7

weights: {tag: 1.5, dependencies: 2.5, entities: 4, ud: 0.7, spines: 0.3, feats: 0.5}
epochs: 2
decay_share: 0.9
batch_size: 1200
learning_rate: 0.0012
pretrained_learning_rate: 0.00018
dropout: 0.05
