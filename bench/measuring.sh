# shellcheck shell=bash disable=SC2034,SC2154
# What both halves of the benchmark share. Each sets $scratch.

runs=5

# timed COMMAND...: sets $milliseconds. The command's output is shown only if it fails.
timed() {
  local start=${EPOCHREALTIME/./} status=0
  "$@" >"$scratch/output" 2>&1 || status=$?
  milliseconds=$(((${EPOCHREALTIME/./} - start) / 1000))
  if ((status != 0)); then cat "$scratch/output" >&2; fi
  return "$status"
}

# expect WHAT FOUND WANTED: a figure means nothing if the work was not done.
expect() {
  if (($2 == $3)); then return; fi
  echo "bench: expected $3 $1, and found $2" >&2
  exit 1
}

# hooks_run [PATTERN]: how many hooks the model's units have run.
hooks_run() {
  find "$DROVER_HOME" -name hooks.tally -exec cat {} + | grep --count -- "${1:-}" || true
}

median() {
  printf '%s\n' "$@" | sort --numeric-sort | sed -n "$(($# / 2 + 1))p"
}

# report median|worst WHAT UNIT TARGET SAMPLE...: one line of the table. An empty TARGET is none.
report() {
  local what=$2 unit=$3 target=$4 sorted figure verdict=""
  mapfile -t sorted < <(printf '%s\n' "${@:5}" | sort --numeric-sort)
  case $1 in
    median) figure=$(median "${sorted[@]}") ;;
    worst) figure=${sorted[-1]} ;;
  esac
  if [[ -n $target ]]; then
    verdict="target $target: met"
    if ((figure > target)); then verdict="target $target: MISSED"; fi
  fi
  printf '%-43s %6d %-3s %-18s %s\n' "$what" "$figure" "$unit" "(${sorted[0]} to ${sorted[-1]})" "$verdict"
}

describe_machine() {
  echo "$(nproc) cores,$(grep --max-count=1 'model name' /proc/cpuinfo | cut -d: -f2)," \
    "load $(cut -d' ' -f1 /proc/loadavg)."
}
