# Stage 3 of jobs/pl-all.sh: the small encoder learns from the gold corpora and from stage 1's labels.
parameters:
  data: ../shared/data
  runs: runs

name: pl-fast-silver
licence: CC BY-NC-SA 4.0
output: ${runs}/pl-fast-silver
start_from: ${runs}/pl-fast-gold

corpora_from: pl-small-teacher.yaml
corpora:
  - {name: PDB, repeat: 2.5}
  - {name: "PDB-UD, more sentences", repeat: 1.5}
  - {name: PDB-UD 2018, repeat: 0.7}
  - {name: Składnica, repeat: 0.5}
  - {name: UD Polish-LFG, repeat: 0.3}
  - name: NKJP 1M
    teacher: ${runs}/pl-small-teacher
    teacher_layers: [dependencies, spines, ud]
    repeat: 0.6
  - name: Wikipedia and KWJP samples
    credit: Wikipedia contributors (CC BY-SA); IPI PAN (CC BY 4.0).
    text: ["${data}/text/wikipedia.jsonl.zst", "${data}/text/kwjp.jsonl.zst"]
    teacher: ${runs}/pl-small-teacher
    repeat: 0.4

weights: {tag: 1.5, entities: 3, ud: 0.7, spines: 0.3, feats: 0.5}
epochs: 11
batch_size: 2000
learning_rate: 0.003
decay_share: 0.8
dropout: 0.1
