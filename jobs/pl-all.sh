#!/usr/bin/env bash
# Trains both shipped models, a stage at a time. Run it again to resume.
#   jobs/pl-all.sh DATA RUNS [--set NAME=VALUE]...      with annotator on the PATH
set -euo pipefail
data=${1:-../shared/data} runs=${2:-runs}

for stage in pl-large-first pl-large pl-fast; do
  [ -d "$runs/$stage" ] ||
    annotator train "$(dirname "$0")/$stage.yaml" --set data="$data" --set runs="$runs" "${@:3}"
done
