# Whether projected trees help pl-fast: its first stage goes on with the gold treebanks, with them and without.
#   annotator train jobs/projection/with-gold.yaml --set share=0.25
#   annotator train jobs/projection/with-gold.yaml --set share=0.00001
parameters:
  data: ../shared/data
  runs: runs
  share: "0.25"

name: with-gold
output: ${runs}/projection/with-gold-${share}
start_from: ${runs}/pl-fast-gold

corpora:
  - name: PDB
    train: ${data}/gold/pdb/train.conllu.zst
    dev: ${data}/gold/pdb/dev.conllu.zst
    ud_train: ${data}/gold/pdb-ud/train.conllu.zst
    ud_dev: ${data}/gold/pdb-ud/dev.conllu.zst
    repeat: 3
  - {name: "PDB-UD, more sentences", train: "${data}/gold/pdb-ud/train-extra.conllu.zst", repeat: 2}
  - {name: UD Polish-LFG, train: "${data}/gold/lfg/train.conllu.zst", layers: [ud], own_conventions: [ud], repeat: 0.5}
  - {name: Projected trees, train: "${runs}/projection/filtered.conllu", layers: [ud], own_conventions: [ud], repeat: "${share}"}
layers: [tag, dependencies, ud]

precision: float32
epochs: 1
batch_size: 2000
learning_rate: 0.002
decay_share: 0.9
