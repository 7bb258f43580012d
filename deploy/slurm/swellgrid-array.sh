#!/bin/bash
# `swellgrid run` as Slurm jobs, for labs that may run no daemon. See docs/slurm.md.
#
# This file is also the batch script of the jobs that it submits. Names reach them only in files of arguments, each
# argument ended by a zero byte, so that neither a shell nor Slurm's file name patterns ever read one.
set -euo pipefail

usage() {
  cat <<'END'
Usage: swellgrid-array.sh [SBATCH_OPTION...] -- INPUT... -o DIR [RUN_OPTION...]

Submits an array with one task for each project that has work to do, and a last job that runs over them all and writes
what spans projects. Prints the last job's id. With --wait among sbatch's options, it waits for that job and exits as
it does. The program is $SWELLGRID, or else swellgrid on the PATH.

Example:
  swellgrid-array.sh --partition short --time 30 --cpus-per-task 8 --mem 8G -- season2/ -o exports
END
}

fail() {
  echo "swellgrid-array.sh: $*" >&2
  exit 2
}

# On a compute node.

run_task() {
  local task=$folder/task-$(($1 + SLURM_ARRAY_TASK_ID)) arguments
  mapfile -d '' arguments <"$task"
  "$program" run "${arguments[@]}" "${machine_options[@]}"
  rm "$task"
}

# A compute node may lack jq.
is_locked() {
  [[ $("$program" check --json "$@" 2>/dev/null) =~ \"locked\":\ *true ]]
}

# A task that was killed outright leaves its lock, which another node may take only after 120 s of silence.
outwait_locks() {
  local task arguments
  shopt -s nullglob
  for task in "$folder"/task-*; do
    mapfile -d '' arguments <"$task"
    while ((SECONDS < 150)) && is_locked "${arguments[@]}"; do
      echo "waiting for the lock that ${task##*/} left"
      sleep 5
    done
  done
}

run_last_job() {
  local arguments
  outwait_locks
  mapfile -d '' arguments <"$folder/all"
  "$program" run "${arguments[@]}" "${machine_options[@]}"
}

# On the login node.

read_sbatch_options() {
  sbatch_options=() wait_option=()
  # In sbatch's own order: an option wins over both variables.
  cluster=${SLURM_CLUSTERS-${SBATCH_CLUSTERS-}}
  while (($# > 0)) && [[ $1 != -- ]]; do
    case $1 in
      -M | --cluster | --clusters) cluster=${2-} ;;
      -M*) cluster=${1#-M} ;;
      --cluster=* | --clusters=*) cluster=${1#*=} ;;
    esac
    case $1 in
      -h | --help) usage && exit ;;
      -a* | --array | --array=*) fail "leave out $1: the array has one task for each project" ;;
      -W | --wait) wait_option=(--wait) ;;
      *) sbatch_options+=("$1") ;;
    esac
    shift
  done
  (($# > 1)) || { usage >&2 && exit 2; }
  [[ $cluster != all && $cluster != *,* ]] ||
    fail "name one cluster, not $cluster: the last job can wait only for jobs on its own"
  run_arguments=("${@:2}")
}

# `check` takes no options about the machine, and a task must not be asked for an event of another project.
read_run_arguments() {
  projects=() options=() event_options=() sheet_options=() machine_options=()
  while (($# > 0)) && [[ $1 != -* ]]; do
    projects+=("$1")
    shift
  done
  while (($# > 0)); do
    local option=("$1")
    case $1 in --event | --metadata | --backend | --device | --threads | --memory) option=("${@:1:2}") ;; esac
    case ${1%%=*} in
      --event) event_options+=("${option[@]}") ;;
      --metadata) sheet_options+=("${option[@]}") ;;
      --backend | --device | --threads | --memory) machine_options+=("${option[@]}") ;;
      *) options+=("$1") ;;
    esac
    shift "${#option[@]}"
  done
}

# The program finds the projects and names their exports. What `run` would refuse is refused here, before any job.
make_plan() {
  local status=0
  plan=$("$program" check --json "${projects[@]}" "${options[@]}" "${event_options[@]}" "${sheet_options[@]}") || status=$?
  ((status <= 1)) || exit "$status"
  jq -e 'all(.projects[]; .export != null)' <<<"$plan" >/dev/null || fail "say where to write, with -o DIR"
  # A project among the options would be given to every task.
  (($(jq '.inputs | length' <<<"$plan") == ${#projects[@]})) ||
    fail "name the projects straight after --, before the options"
}

# Each task's own arguments, and then an empty one. JSON shows bytes that are not UTF-8 as U+FFFD, and no argument can
# hold U+0000: a project with either is left to the last job. A project that the sheet leaves out is not given it, since
# `run` refuses a sheet with no row for anything that it is given.
list_tasks() {
  jq -j '.projects[]
         | [.events[] | select(.state == "pending") | "--event=" + .id] as $pending
         | select($pending != [])
         | .in_sheet as $in_sheet
         | [.project, "--output=" + .export] + if any(.events[]; .state == "not selected") then $pending else [] end
         | select(all(.[] | explode[]; . != 0 and . != 65533))
         | (.[], if $in_sheet then "--with-sheet" else empty end, "") + "\u0000"' <<<"$plan"
}

write_arguments() {
  local word own=()
  for word in "${machine_options[@]}"; do printf '%s\0' "$word"; done >"$folder/machine"
  printf '%s\0' "${projects[@]}" "${options[@]}" "${event_options[@]}" "${sheet_options[@]}" >"$folder/all"
  list_tasks >"$folder/tasks"
  tasks=0
  while IFS= read -r -d '' word; do
    if [[ $word == --with-sheet ]]; then
      own+=("${sheet_options[@]}")
    elif [[ -n $word ]]; then
      own+=("$word")
    else
      printf '%s\0' "${options[@]}" "${own[@]}" >"$folder/task-$tasks"
      own=() tasks=$((tasks + 1))
    fi
  done <"$folder/tasks"
  rm "$folder/tasks"
}

largest_array() {
  scontrol ${cluster:+"--clusters=$cluster"} show config |
    sed -n 's/^MaxArraySize *= *//p; s/^SchedulerParameters.*max_array_tasks=\([0-9]*\).*/\1/p' |
    sort -n | sed -n 1p
}

# submit LOG ROLE FIRST_TASK [SBATCH_OPTION...] prints the job's `ID`, or `ID;CLUSTER`. Slurm reads the log's whole path as
# a pattern, even where it was given a relative one.
submit() {
  sbatch --job-name=swellgrid --output="${PWD//%/%%}/$folder/$1" "${sbatch_options[@]}" --parsable --nodes=1 "${@:4}" \
    "$0" "$2" "$program" "$PWD" "$folder" "$3"
}

# On any other cluster than its own, a job's id is another job's.
withdraw() {
  local job where
  # With these set, scancel would pass over our jobs or ask first.
  unset "${!SCANCEL_@}"
  for job in "${arrays[@]}"; do
    where=()
    [[ $job != *\;* ]] || where=("--clusters=${job#*;}")
    scancel "${where[@]}" "${job%;*}" || fail "$1, and job arrays ${arrays[*]} may still be in the queue; cancel them"
  done
  rm -r "$folder"
  fail "$1; no job is left in the queue"
}

submit_all() {
  local largest first count id after="" status=0
  arrays=()
  largest=$(largest_array) || withdraw "Slurm does not answer"
  ((largest > 0)) || withdraw "this cluster allows no job arrays"
  for ((first = 0; first < tasks; first += count)); do
    count=$((tasks - first < largest ? tasks - first : largest))
    id=$(submit %A_%a.log --as-task "$first" --array="0-$((count - 1))") || withdraw "sbatch refused the array"
    arrays+=("$id")
    after+=:${id%;*}
  done
  echo "projects to export: $tasks${after:+, in job arrays ${arrays[*]}}; the results will be in $folder/last.log" >&2
  # With --wait, sbatch fails both when it is refused and when its job fails. Only a job has an id.
  id=$(submit last.log --as-last-job 0 ${after:+"--dependency=afterany$after"} "${wait_option[@]}") || status=$?
  [[ -n $id ]] || withdraw "sbatch refused the last job"
  echo "$id"
  return "$status"
}

case ${1:-} in
  --as-task | --as-last-job)
    program=$2 folder=$4
    cd "$3"
    mapfile -d '' machine_options <"$folder/machine"
    if [[ $1 == --as-task ]]; then run_task "$5"; else run_last_job; fi
    ;;
  *)
    read_sbatch_options "$@"
    read_run_arguments "${run_arguments[@]}"
    program=$(command -v "${SWELLGRID:-swellgrid}") || fail "put swellgrid on the PATH, or its path in SWELLGRID"
    [[ $PWD != *\\* ]] || fail "Slurm cannot write logs under a path with a backslash; start from another folder"
    make_plan
    folder=$(mktemp -d swellgrid-array.XXXXXX)
    write_arguments
    submit_all
    ;;
esac
