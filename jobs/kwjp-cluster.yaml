# A corpus of KWJP's size, about 1.5 billion segments, on the cluster of cluster.yaml. On its head node:
#
#     annotator run --job jobs/kwjp-cluster.yaml s3://BUCKET/texts/ --output s3://BUCKET/corpus
address: auto
model: pl-fast
# Numbers, so that the autoscaler is asked for them: four GPU nodes with a worker on every free core.
gpus: 4
workers: 60
# About 330,000 segments a shard and 4,500 shards. Larger files compress better and cost fewer requests.
shard_chars: 2000000
