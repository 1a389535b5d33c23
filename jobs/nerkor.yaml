# Named entities in Hungarian, on NerKor's official split.
#   annotator train jobs/nerkor.yaml
#   annotator compare NerKor=../shared/data/gold/nerkor/nerkor.tar.zst/data/test --model runs/nerkor
parameters:
  data: ../shared/data
  runs: runs

name: nerkor
output: ${runs}/nerkor
dictionary: false
encoder:
  kind: pretrained
  name: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  n_subwords: 30000
  config: {attention_probs_dropout_prob: 0.0, hidden_dropout_prob: 0.05}

corpora:
  - name: NYTK-NerKor
    credit: Eszter Simon, Noémi Vadász; CC BY-SA 4.0.
    train: ${data}/gold/nerkor/nerkor.tar.zst/data/train
    dev: ${data}/gold/nerkor/nerkor.tar.zst/data/devel
    test: ${data}/gold/nerkor/nerkor.tar.zst/data/test
layers: [sentences, segments, entities]

epochs: 1
batch_size: 1000
learning_rate: 0.001
pretrained_learning_rate: 0.00015
decay_share: 0.8
dropout: 0.05
