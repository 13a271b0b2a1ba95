# shellcheck shell=bash disable=SC2154
# `drover remote`, over ssh and beside the stand-in for Windows.

# remote STATUS WORD...: its output is in `output`, and its errors are in `said`.
remote() {
  local status=0
  "$drover" remote "${@:2}" >output 2>said || status=$?
  cat said
  refuse_sanitizer_reports said
  equal "$status" "$1"
}

# start_remote WORD...: sets $playing to its process, for `finish_play`.
start_remote() {
  : >said # Here, or a wait for its words could find those of the last run.
  env --default-signal=INT "$drover" remote "$@" >said 2>&1 &
  playing=$!
}

# beside_windows: starts the calling test again, unless the stand-in runs. Sets $win to its target.
beside_windows() {
  require_windows
  if [[ ! -v WINDOWS ]]; then exec "$support/windows" "$here/run" "${FUNCNAME[1]#test_}"; fi
  win=("winrm://$WINRM_USER@127.0.0.1:$WINRM_HTTPS_PORT" --ca-file "$WINDOWS/ca.pem")
  export DROVER_REMOTE_PASSWORD=$WINRM_PASSWORD
}

web=(ssh://fleet@127.1.0.1 -F "$FLEET/ssh_config")

# Each line is sent only when the last has come back, so none of them can wait in a buffer.
converse_with_cat() {
  local line heard
  coproc "$drover" remote run "$@" -- cat
  local input=${COPROC[1]} process=$COPROC_PID
  for line in one two; do
    echo "$line" >&"$input"
    read -r heard <&"${COPROC[0]}"
    equal "$heard" "$line"
  done
  exec {input}>&-
  wait "$process"
}

test_remote_passes_on_streams_and_status_over_ssh() {
  remote 3 run "${web[@]}" -- 'tr a-z A-Z;' echo oops '>&2; exit 3' <<<quiet
  equal "$(cat output said)" $'QUIET\noops'
  converse_with_cat "${web[@]}"

  remote 255 run "${web[@]}" -- "kill -KILL \$(ps -o ppid= \$PPID); sleep 5" </dev/null
  said 'was lost while the command ran'
}

test_remote_writes_much_to_a_terminal_that_it_reads_from() {
  mkfifo keyboard
  script --quiet --return --command "$drover remote run ${web[*]} -- seq 200000" /dev/null \
    <>keyboard >output
  equal "$(tail -n 1 output)" $'200000\r'
}

test_remote_uploads_and_runs_scripts_over_ssh() {
  local there=$FLEET/home/fleet
  mkdir -p site/inner
  echo page >site/inner/page
  chmod 640 site/inner/page
  remote 0 upload "${web[@]}" site www
  remote 0 upload "${web[@]}" site/inner/page www/
  equal "$(cat "$there/www/site/inner/page" "$there/www/page")" $'page\npage'
  equal "$(stat --format=%a "$there/www/page")" 640
  remote 255 upload "${web[@]}" site/inner/page /etc/page
  said 'cannot upload /etc/page.*Permission denied'

  printf '%s\r\n' "echo \"\$1 \$(cat)\"" 'exit 4' >setup.sh
  remote 4 script "${web[@]}" --script-path run-%RAND% setup.sh "it's" <<<input
  equal "$(cat output)" "it's input"
  equal "$(ls "$there")" www
}

test_remote_waits_for_a_host_that_boots_late() {
  local late=(ssh://fleet@127.1.0.1:2222 -F "$FLEET/ssh_config")
  remote 255 run "${late[@]}" --timeout 1s -- true
  said 'timed out after 1s'

  start_remote run "${late[@]}" -- true
  eventually grep -q 'Trying again in 1s.*Connection refused' said
  kill -INT "$playing"
  finish_play 130
  said 'interrupted: .*Connection refused'

  start_remote run "${late[@]}" -o HostKeyAlias=127.1.0.1 -- echo is up
  eventually grep -q 'Trying again' said
  another_sshd 2222
  finish_play 0
  said '^is up$'
}

test_remote_tries_a_password_or_a_host_key_only_once() {
  local no_key=(-o PubkeyAuthentication=no)
  printf '%s\r\n' "it's \$ecret" >password
  remote 0 run "${web[@]}" "${no_key[@]}" --password-file password -- true
  DROVER_REMOTE_PASSWORD=wrong remote 255 run "${web[@]}" "${no_key[@]}" -- true
  said 'Permission denied'
  equal "$(grep --count 'Failed password' "$FLEET/sshd.log")" 1

  remote 255 run "${web[@]}" -o UserKnownHostsFile=/dev/null -- true
  said 'StrictHostKeyChecking=accept-new'
  if grep -q -i -E 'ansible|Trying again' said; then fail "that is no help here"; fi
}

test_remote_finds_mistakes_before_it_connects() {
  refused() {
    remote 2 "${@:2}" </dev/null
    said "$1"
  }
  refused 'takes run, upload or script' copy "${web[@]}" a b
  refused 'takes TARGET -- COMMAND' run "${web[@]}"
  refused 'use ssh, winrm or local' run telnet://127.1.0.1 -- true
  refused 'missing' upload "${web[@]}" missing there
  refused '--insecure is only for winrm' run "${web[@]}" --insecure -- true
  refused 'cannot hold a password' run winrm://ann:secret@127.1.0.1 -- true
  refused 'ann needs a password' run winrm://ann@127.1.0.1 -- true
  DROVER_REMOTE_PASSWORD=x refused 'end its name in .ps1' script winrm://ann@127.1.0.1 play.yml
  equal "$(logins)" 0
}

test_remote_passes_on_streams_and_status_over_winrm() {
  beside_windows
  remote 3 run "${win[@]}" -- 'tr a-z A-Z& echo oops>&2& exit 3' <<<quiet
  equal "$(cat output said)" $'QUIET\noops\r'
  converse_with_cat "${win[@]}" --auth basic

  remote 1 run "winrm+http://$WINRM_USER@127.0.0.1:$WINRM_STRICT_PORT" -- exit 256 </dev/null
  said 'status was 256'
  remote 0 run "${win[@]}" --powershell -- '[Console]::In.ReadLine() * 2' <<<ab
  equal "$(cat output)" abab

  remote 255 run "${win[0]}" -- exit 0
  said certificate
  equal "$(grep --count Delete "$WINDOWS/log")" "$(grep --count Create "$WINDOWS/log")"
}

test_remote_negotiates_with_the_credentials_that_gssapi_has() {
  beside_windows
  local anybody=("winrm://127.0.0.1:$WINRM_HTTPS_PORT" "${win[@]:1}" --auth negotiate)
  # gss-ntlmssp, which stands in for Kerberos here, leaks.
  export KRB5_CONFIG=/dev/null KRB5CCNAME=MEMORY:none ASAN_OPTIONS=detect_leaks=0
  remote 255 run "${anybody[@]}" -- exit 0 </dev/null
  said kinit
  NTLM_USER_FILE=$WINDOWS/accounts remote 0 run "${anybody[@]}" -- cat <<<hello
  equal "$(cat output)" hello
}

test_remote_uploads_and_runs_scripts_over_winrm() {
  beside_windows
  head --bytes=300000 /dev/urandom >data
  remote 0 upload "${win[@]}" data .
  cmp data "$WINDOWS/home/data"

  printf '%s\n' "\"\$args é \$([Console]::In.ReadLine())\"" 'exit 4' >setup.ps1
  remote 4 script "${win[@]}" setup.ps1 'a "b" & %PATH%' <<<input
  equal "$(cat output)" 'a "b" & %PATH% é input'
  printf '%s\n' '@echo off' 'echo %1' 'exit /b 5' >setup.cmd
  remote 5 script "${win[@]}" setup.cmd word </dev/null
  equal "$(cat output)" $'word\r'
  equal "$(ls "$WINDOWS/home")" data
}

test_remote_waits_for_windows_and_tidies_it_when_interrupted() {
  beside_windows
  touch "$WINDOWS/booting"
  echo 'sleep 654' >long.cmd
  start_remote script "${win[@]}" long.cmd
  eventually grep -q 'Trying again.*503' said
  rm "$WINDOWS/booting"
  eventually running 1 '^sleep 654'
  kill -INT "$playing"
  finish_play 130
  running 0 '^sleep 654' || fail "the script still runs"
  equal "$(ls "$WINDOWS/home")" ''
  equal "$(grep --count Delete "$WINDOWS/log")" "$(grep --count Create "$WINDOWS/log")"
}
