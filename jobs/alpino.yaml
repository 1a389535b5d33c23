# Hybrid parsing on gold discontinuous trees, in Dutch.
#   annotator treebank split ../shared/data/gold/alpino/cdb.tar.zst --output runs/alpino-data
#   annotator train jobs/alpino.yaml
#   annotator evaluate runs/alpino-data/test.conllu --model runs/alpino --gold-segments
parameters:
  runs: runs

name: alpino
output: ${runs}/alpino
dictionary: false
encoder:
  kind: pretrained
  name: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  n_subwords: 16000
  config: {attention_probs_dropout_prob: 0.0, hidden_dropout_prob: 0.05}
head_width: 192

corpora:
  - name: Alpino
    credit: Gertjan van Noord, Gosse Bouma et al.; LGPL-2.1+.
    train: ${runs}/alpino-data/train.conllu
    dev: ${runs}/alpino-data/dev.conllu
    test: ${runs}/alpino-data/test.conllu
layers: [sentences, segments, tag, dependencies, spines]

epochs: 6
batch_size: 600
pretrained_learning_rate: 0.0003
decay_share: 0.8
dropout: 0.1
