#!/bin/sh
# The dispatch of the tests' charms. It runs the test's cues, and records each hook that succeeds.
set -eu
stage=$(cat stage)
unit=${JUJU_UNIT_NAME%/*}-${JUJU_UNIT_NAME#*/}

for cue in "$stage/cues/${unit%-*}.$JUJU_HOOK_NAME" "$stage/cues/$unit.$JUJU_HOOK_NAME"; do
  # shellcheck disable=SC1090
  if [ -e "$cue" ]; then . "$cue"; fi
done

case $JUJU_HOOK_NAME in
  start) status-set active started ;;
  *-relation-joined) relation-set greeting="hello from $JUJU_UNIT_NAME" ;;
  *-relation-changed)
    greeting=$(relation-get greeting)
    echo "$greeting" >>"$stage/heard/$unit"
    ;;
esac
echo "$JUJU_HOOK_NAME${JUJU_REMOTE_UNIT:+ $JUJU_REMOTE_UNIT}" >>"$stage/journals/$unit"
