# A modern model fine-tuned on Polish of the 17th and 18th centuries.
#   annotator train jobs/mpdt.yaml
#   annotator evaluate ../shared/data/gold/mpdt/test.conllu.zst --model runs/mpdt --gold-segments
parameters:
  data: ../shared/data
  runs: runs

name: mpdt
licence: CC BY-NC-SA 4.0
output: ${runs}/mpdt
start_from: pl-fast

corpora:
  - name: UD Polish-MPDT
    credit: Wieczorek, Wróblewska and Tomaszek; CC BY-SA 4.0.
    train: ${data}/gold/mpdt/train.conllu.zst
    dev: ${data}/gold/mpdt/dev.conllu.zst
    test: ${data}/gold/mpdt/test.conllu.zst
    layers: [segments, tag, lemma, upos, feats, ud]

epochs: 6
batch_size: 1000
learning_rate: 0.001
decay_share: 0.8
