# shellcheck shell=bash disable=SC2034,SC2154

# interrupt_pause ARGUMENTS SHOWN KEY STATUS: on a terminal, presses Ctrl-C once the pause has shown
# that text, and then the key. The terminal must be left as it was.
interrupt_pause() {
  write_play <<END
- {pause: $1, register: paused}
- debug: msg="went on with [{{ paused.user_input }}]"
END
  cat >on_terminal <<END
stty -g >before
"$drover" play -i "$FLEET/hosts" play.yml
status=\$?
stty -g >after
exit \$status
END
  rm -f keys said
  mkfifo keys
  script --quiet --return --command 'sh on_terminal' /dev/null <keys >said 2>&1 &
  playing=$!
  {
    eventually grep --quiet --no-messages "$2" said
    printf 'half typed\003'
    eventually grep --quiet 'Go on with the run' said
    printf %b "$3"
    finish_play "$4" >&2
  } >keys
  cmp before after
}

test_ctrl_c_can_cut_a_pause_short() {
  interrupt_pause '{minutes: 60}' Ctrl-C xC 0
  said 'went on with \[\]'
  interrupt_pause '{prompt: Ready}' Ready c 0
  said 'went on with \[\]'
}

test_ctrl_c_can_abort_in_a_pause() {
  interrupt_pause '{minutes: 60}' Ctrl-C a 99
  interrupt_pause '{prompt: Ready, echo: false}' Ready '\003' 99
}
