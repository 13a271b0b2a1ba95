# shellcheck shell=bash disable=SC2034,SC2154
# Timing plays beside a fleet. `run` sets $drover, $ansible, $hosts and $scratch.

play_with_drover() { "$drover" play -i "$FLEET/hosts" "$@"; }

play_with_ansible() {
  ANSIBLE_FORKS=20 ANSIBLE_PIPELINING=1 "$ansible" -i "$FLEET/hosts" "$@" </dev/null
}

# The distribution's Mitogen works with the distribution's Ansible.
play_with_mitogen() {
  ANSIBLE_FORKS=20 ANSIBLE_STRATEGY=mitogen_linear \
    ANSIBLE_STRATEGY_PLUGINS=/usr/lib/python3/dist-packages/ansible_mitogen/plugins/strategy \
    /usr/bin/ansible-playbook -i "$FLEET/hosts" "$@" </dev/null
}

# The cached helpers go too.
make_hosts_new() { find "$FLEET/home/fleet" -mindepth 1 -delete; }

# timed_play PROGRAM PLAYBOOK CHANGED [ARGUMENT...]
timed_play() {
  timed "play_with_$1" "$2" "${@:4}"
  # Each further playbook repeats the recap.
  expect "hosts on which $1 ended $2 with changed=$3" \
    "$(grep -E "changed=$3 +unreachable=0 +failed=0 " "$scratch/output" | cut -d' ' -f1 | sort -u | wc -l)" "$hosts"
}

# prepared PREPARATION COMMAND...
prepared() {
  $1
  "${@:2}"
}

# sample COMMAND...: runs what sets $milliseconds several times. Sets $samples, and $figure to their median.
sample() {
  samples=()
  for _ in $(seq "$runs"); do
    "$@"
    samples+=("$milliseconds")
  done
  figure=$(median "${samples[@]}")
}

# measure_against TARGET WHAT PLAYBOOK CHANGED [PREPARATION [ARGUMENT...]]
measure_against() {
  sample prepared "${5:-true}" timed_play drover "$3" "$4" "${@:6}"
  report median "$2" ms "$1" "${samples[@]}"
}

measure() { measure_against "" "$@"; }

measure_floor() {
  sample timed ./floor
  report median "floor: ssh HOST true" ms "" "${samples[@]}"
}

# compare_with ansible|mitogen LEAST_RATIO PLAYBOOK CHANGED [PREPARATION [ARGUMENT...]]: with $figure.
compare_with() {
  if [[ -z $ansible ]]; then return; fi
  prepared "${5:-true}" timed_play "$1" "$3" "$4" "${@:6}"
  report median "  ${1^}" ms "" "$milliseconds"
  report_ratio "    drover is faster by" "$milliseconds" "$figure" least "$2"
}

# report_ratio WHAT DIVIDEND DIVISOR least|most TARGET: an empty TARGET is none.
report_ratio() {
  awk -v what="$1" -v ratio="$(($2 * 1000 / $3))" -v bound="$4" -v target="$5" 'BEGIN {
    ratio /= 1000
    is_met = bound == "least" ? ratio >= target : ratio <= target
    verdict = target == "" ? "" : "target " target ": " (is_met ? "met" : "MISSED")
    printf "%-43s %6.2f %-22s %s\n", what, ratio, "times", verdict
  }'
}

# profile COMMAND...: where the cores' time goes while it runs, by the name of the process.
profile() {
  # One sample for each millisecond in which a core is not idle.
  timed perf record --all-cpus --event cpu-clock:I --count 1000000 --output "$scratch/profile" -- "$@"
  echo "  a profile of ${1##*/}, in ms of a core"
  perf script --input "$scratch/profile" --fields comm | awk '
    { name = "all else" }
    $1 ~ /^(ssh|sshd|sshd-session)$/ { name = "ssh and sshd" }
    $1 ~ /^(drover|scp|file)$/ { name = $1 }
    $1 ~ /^drover-helper/ { name = "the helper" }
    { samples[name]++ }
    END { for (name in samples) printf "    %-39s %6d ms\n", name, samples[name] }' | sort
}

# megabytes_of NAME: as memory.yml has printed it.
megabytes_of() {
  echo $(($(grep --only-matching --perl-regexp "\"$1\": \"?\\K[0-9]+" "$scratch/output") * 1024 / 1000000))
}
