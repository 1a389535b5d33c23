#!/usr/bin/env bash
# Trains pl-fast from the start, a stage at a time. Run it again to resume.
#   jobs/pl-all.sh DATA RUNS [--set NAME=VALUE]...      with annotator and zstd on the PATH
set -euo pipefail
data=${1:-../shared/data} runs=${2:-runs}

mkdir -p "$runs"
zstd -dc "$data/parallel/ntrex.en-pl.tsv.zst" | cut -f2 | sed G > "$runs/ntrex.txt"
for stage in pl-small-teacher pl-fast-gold pl-fast-silver pl-teacher pl-fast; do
  [ -d "$runs/$stage" ] ||
    annotator train "$(dirname "$0")/$stage.yaml" --set data="$data" --set runs="$runs" "${@:3}"
done
