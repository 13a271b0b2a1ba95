# shellcheck shell=bash
# What the comparisons of drover with Ansible share. They set $playbook first.
source "$(dirname "${BASH_SOURCE[0]}")/testing.sh"

ansible=${REFERENCE_ANSIBLE:-ansible-playbook}
corpus_parts=$support/../corpus/parts

# header NAME: what the playbook's comment "# NAME: " says.
header() { sed -n "s/^# $1: //p" "${playbook:?}"; }

# Sets $work, $version and $is_reference, or skips the test.
begin_comparison() {
  require_fleet
  if ! command -v "$ansible" >/dev/null; then skip "$ansible is missing"; fi
  work=$(mktemp --directory)
  trap 'rm -rf "$work"' EXIT
  version=$(HOME=$work "$ansible" --version </dev/null 2>&1 | sed -n 's/^ansible-playbook \[core \(.*\)\]/\1/p')
  is_reference=false
  if dpkg --compare-versions "$version" ge 2.20; then is_reference=true; fi
  if [[ -n $(header needs) ]] && dpkg --compare-versions "$version" lt "$(header needs)"; then
    skip "it needs ansible-core $(header needs), and this is $version"
  fi
  # drover's bridge uses the Ansible that comes first on the PATH.
  PATH=$(dirname "$(command -v "$ansible")"):$PATH
}

# expect_status OUTPUT STATUS
expect_status() {
  if (($(<"$1/status") == $2)); then return; fi
  cat "$1/said"
  fail "${1##*/} ended with status $(<"$1/status"), not $2"
}

# report OUTPUT
report() {
  awk -f "$corpus_parts/outcomes.awk" "$1/said" | sort --stable --key=1,1
  jq --sort-keys --argjson is_reference "$is_reference" --from-file "$corpus_parts/steady.jq" "$1/results.json"
  cat "$1/files"
}

# While mending drover, REFERENCE_RUN names a folder where Ansible's run is kept and found again.
observe_ansible() {
  if [[ -d ${REFERENCE_RUN:-} ]]; then
    cp -r "$REFERENCE_RUN" "$work/ansible"
    return
  fi
  observe "$work/ansible" "$ansible"
  if [[ -v REFERENCE_RUN ]]; then cp -r "$work/ansible" "$REFERENCE_RUN"; fi
}

# Runs both programs through the caller's `observe OUTPUT PROGRAM...`.
compare_programs() {
  local status
  status=$(header status)
  observe "$work/drover" "$drover" play
  refuse_sanitizer_reports "$work/drover/said"
  expect_status "$work/drover" "${status:-0}"
  observe_ansible
  if [[ -n $(header differs) ]]; then
    expect_status "$work/ansible" 2
    return
  fi
  expect_status "$work/ansible" "${status:-0}"

  report "$work/ansible" >"$work/ansible/report"
  report "$work/drover" >"$work/drover/report"
  diff --unified --text --show-function-line='^    "r_' "$work"/{ansible,drover}/report ||
    fail "drover differs from ansible-core $version"
}
