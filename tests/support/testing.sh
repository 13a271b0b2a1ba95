# shellcheck shell=bash
# What the tests that are shell scripts share.

support=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
# shellcheck disable=SC2034
drover=${DROVER_PROGRAM:-$support/../../build/sanitized/bin/drover}
export LC_ALL=C.UTF-8
unset "${!ANSIBLE_@}"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# A test that skips itself has shown nothing, so in CI it fails.
skip() {
  if [[ -v CI ]]; then fail "no test may skip itself when CI is set: $*"; fi
  echo "skipped: $*"
  exit 77
}

require_fleet() {
  if ((EUID != 0)); then skip "a fleet of hosts needs root"; fi
  if ! unshare --net --mount --pid --fork true; then skip "a fleet of hosts needs namespaces"; fi
}

require_windows() {
  if [[ ! -v POWERSHELL ]]; then skip "POWERSHELL does not name a pwsh"; fi
}

# refuse_sanitizer_reports FILE
refuse_sanitizer_reports() {
  if grep -q -E 'Sanitizer|runtime error:' "$1"; then fail "a sanitizer's report: $(cat "$1")"; fi
}
