#!/bin/bash
# on_a_cluster.sh PROGRAM COMMAND...: runs COMMAND beside a coordinator and two workers on loopback, with
# SWELLGRID_ACCESS set. The whole file system is their data root.
set -euo pipefail

program=$1
scratch=$(mktemp -d)
daemons=()
trap 'kill "${daemons[@]}"; wait; rm -rf "$scratch"' EXIT

"$program" coordinator --state "$scratch/state" --listen 127.0.0.1:0 --metrics-listen off --data-root / \
  2>"$scratch/log" &
daemons+=($!)
until [[ -f $scratch/state/admin.json ]]; do
  kill -0 "${daemons[0]}" || { cat "$scratch/log" >&2 && exit 1; }
  sleep 0.05
done
for _ in 1 2; do
  "$program" worker --access "$scratch/state/worker.json" --threads 1 --scratch "$scratch" 2>>"$scratch/log" &
  daemons=($! "${daemons[@]}")
done
SWELLGRID_ACCESS=$scratch/state/admin.json "${@:2}"
