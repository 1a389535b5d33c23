# pl-fast, stage 5 of jobs/pl-all.sh: the small encoder learns from the gold corpora and from the teacher's labels.
parameters:
  data: ../shared/data
  runs: runs

name: pl-fast
description: Polish, all layers. The default model.
licence: CC BY-NC-SA 4.0
output: ${runs}/pl-fast
start_from: ${runs}/pl-fast-silver

corpora_from: pl-small-teacher.yaml
corpora:
  - {name: PDB, repeat: 5}
  # The teacher has learnt these three corpora's UD trees, which guide its trees in the PDB scheme.
  - name: PDB-UD, more sentences
    teacher: ${runs}/pl-teacher
    teacher_layers: [dependencies, spines]
    repeat: 4
  - name: PDB-UD 2018
    teacher: ${runs}/pl-teacher
    teacher_layers: [dependencies, spines]
    repeat: 3
  - name: UD Polish-LFG
    teacher: ${runs}/pl-teacher
    teacher_layers: [dependencies, spines]
    repeat: 1
  - {name: Składnica, repeat: 0.5}
  - name: NKJP 1M
    teacher: ${runs}/pl-teacher
    teacher_layers: [dependencies, spines, ud]
    repeat: 1.6
  - name: Wikipedia and news
    credit: Wikipedia contributors (CC BY-SA); NTREX-128, Microsoft (CC BY-SA 4.0).
    text: ["${data}/text/wikipedia.jsonl.zst", "${runs}/ntrex.txt"]
    teacher: ${runs}/pl-teacher
    repeat: 2
  - name: KWJP samples
    credit: IPI PAN (CC BY 4.0).
    text: ["${data}/text/kwjp.jsonl.zst"]
    teacher: ${runs}/pl-teacher
    teacher_layers: [dependencies, spines, ud, entities]
    repeat: 1.8

weights: {tag: 1.5, dependencies: 1.5, entities: 3, ud: 0.8, spines: 0.3, feats: 0.5}
epochs: 3
decay_share: 0.9
batch_size: 2000
learning_rate: 0.0025
dropout: 0.1
