#!/bin/sh
# The dispatch of the tests' charms. It runs the test's cues, and records each hook that succeeds.
set -eu
stage=$(cat stage)
unit=${JUJU_UNIT_NAME%/*}-${JUJU_UNIT_NAME#*/}
event=${JUJU_DISPATCH_PATH#*/}

for cue in "$stage/cues/${unit%-*}.$event" "$stage/cues/$unit.$event"; do
  # shellcheck disable=SC1090
  if [ -e "$cue" ]; then . "$cue"; fi
done

case $event in
  start) status-set active started ;;
  *-relation-joined) relation-set greeting="hello from $JUJU_UNIT_NAME" ;;
  *-relation-changed)
    if [ "$JUJU_REMOTE_UNIT" ]; then whose=--app=false; else whose=--app; fi
    greeting=$(relation-get $whose greeting)
    echo "$greeting" >>"$stage/heard/$unit"
    ;;
esac
echo "$event${JUJU_REMOTE_UNIT:+ $JUJU_REMOTE_UNIT}" >>"$stage/journals/$unit"
