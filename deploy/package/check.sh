#!/bin/bash
# check [PROJECT [OPTION...]]: on a GPU machine, holds the two back ends against each other and times them.
# The whole export is timed on PROJECT with `run`'s OPTIONs, or else on the demo's recording. It writes under $TMPDIR.
set -euo pipefail

here=$(dirname "$(readlink -f "$0")")
bin=$here/bin
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
failed=()

step() {
  printf '\n== %s\n' "$1"
  "${@:2}" || failed+=("$1")
}

# compute-sanitizer is to start the tests themselves, and not the launcher in bin/.
on_nodes_libc() {
  LD_LIBRARY_PATH=$here/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} "$@"
}

export_on() {
  local TIMEFORMAT='%R s, of which the CPU was busy for %U s and the kernel for %S s'
  rm -rf "$scratch/export"
  time "$bin/swellgrid" run "${@:2}" --backend "$1" -o "$scratch/export"
}

built_in=$("$bin/swellgrid" --version)
echo "$built_in"
grep -m 1 'model name' /proc/cpuinfo || true
backends=(cpu)
if [[ $built_in == *cuda* ]]; then
  # The tests skip a GPU that is missing, but `--backend cuda` does not.
  backends+=(cuda)
  step "card" nvidia-smi --query-gpu=name,driver_version,memory.total --format=csv,noheader
fi

step "back-end tests" "$bin/kernels_test" --gtest_brief=1
step "pipeline and fallback tests" "$bin/worker_test" --gtest_brief=1
if [[ $built_in == *cuda* ]]; then
  if ! command -v compute-sanitizer >/dev/null; then
    printf '\n== sanitizer: skipped, as compute-sanitizer was not found\n'
  elif ! on_nodes_libc "$here/libexec/kernels_test" --gtest_list_tests &>/dev/null; then
    printf '\n== sanitizer: skipped, as it needs glibc 2.36 or later on this machine\n'
  else
    for tool in memcheck racecheck initcheck synccheck; do
      step "$tool" on_nodes_libc compute-sanitizer --tool "$tool" --error-exitcode 1 "$here/libexec/kernels_test" \
        --gtest_brief=1 --gtest_filter='*/cuda'
    done
  fi
  step "resident kernels" "$bin/resident_bench"
fi
step "back-end benchmark" "$bin/kernels_bench"
if (($# == 0)); then
  step "demo" "$bin/swellgrid" demo "$scratch/demo"
  set -- "$scratch"/demo/export/film.swell
fi
for backend in "${backends[@]}"; do
  step "export on $backend" export_on "$backend" "$@"
done

((${#failed[@]} == 0)) || { printf '\nFailed: %s' "${failed[@]}" && echo && exit 1; }
printf '\nAll checks hold on: %s\n' "${backends[*]}"
