# shellcheck shell=bash disable=SC2154 # `run` sets the variables.
# The modules for files. `disk` is written with backslashes in plays.

listing() { (cd "$disk" && find . -mindepth 1 -printf '%P %y %s\n' | grep -v ' d ' | sort && find . -type d | sort); }

# converges CHANGED: the play changes nothing in check mode, then that many tasks, and then none.
converges() {
  local before
  before=$(listing)
  play 0 --check --diff
  said "changed=$1 "
  equal "$(listing)" "$before"
  cp said checked
  play 0
  said "changed=$1 "
  play 0
  said 'changed=0 '
}

test_files_and_templates_arrive_whole() {
  mkdir files templates
  head -c 3000000 /dev/urandom >files/large.bin
  head -c 1000 /dev/urandom >files/small.bin
  : >files/empty
  printf 'a={{ 1 + 1 }}\n{%% if true %%}\né\r\n{%% endif %%}\n' >templates/app.ini.j2
  printf 'old\r\n' >"$disk/app.ini"
  chmod 444 "$disk/app.ini"
  write_play <<'END'
- win_copy:
  args: "{{ item }}"
  loop:
    - {src: small.bin, dest: '{{ disk }}\new\deep\'}
    - {src: empty, dest: "{{ disk }}"}
    - {content: "{{ hostile }}", dest: '%PLACE%\it''s [é] $x.txt'}
    - {content: {a: [1]}, dest: '{{ disk }}\data.json'}
    - {content: other, dest: '{{ disk }}\data.json', force: false}
  environment: {PLACE: "{{ disk }}"}
- ansible.windows.win_copy: {src: large.bin, dest: '{{ disk }}\large.bin'}
  register: large
- win_template:
  args: "{{ item | combine({'src': 'app.ini.j2'}) }}"
  loop:
    - {dest: '{{ disk }}\app.ini', backup: true}
    - {dest: '{{ disk }}\wide.ini', newline_sequence: '\n', output_encoding: utf-16le}
- assert:
    that: "[large.operation, large.size, large.original_basename, large.checksum] == ['file_copy', 3000000, 'large.bin', sum]"
END
  echo "    sum: '$(sha1sum <files/large.bin | cut -c -40)'" >>hosts.yml
  converges 3
  grep -q '^-old' checked || fail "the diff lacks what goes"
  grep -q '^+a=2' checked || fail "the diff lacks what comes"
  cmp files/large.bin "$disk/large.bin"
  cmp files/small.bin "$disk/new/deep/small.bin"
  cmp files/empty "$disk/empty"
  cmp <(printf 'a=2\r\né\r\n') "$disk/app.ini"
  cmp <(printf 'a=2\né\n' | iconv -t utf-16le) "$disk/wide.ini"
  cmp <(printf 'old\r\n') "$disk"/app.ini.*.bak
  equal "$(stat -c %a "$disk/app.ini")" 444
  equal "$(cat "$disk/it's [é] \$x.txt")" "it's \"\$(exit 9)\" \`n ‘é’ [a] ; & ^ 😀"
  equal "$(cat "$disk/data.json")" '{"a": [1]}'
  # A start for each task of each run, and one more for the large file's content.
  equal "$(requests Command)" 10
}

test_folders_are_copied() {
  mkdir -p files/site/{empty,'sub [1]'} "$disk/source/inner"
  echo one >'files/site/100%PATH%.txt'
  head -c 200000 /dev/urandom >'files/site/sub [1]/two.bin'
  ln -s '100%PATH%.txt' files/site/link
  echo there >"$disk/source/inner/a.txt"
  write_play <<'END'
- win_copy: {src: site, dest: '{{ disk }}\whole'}
- win_copy: {src: site/, dest: '{{ disk }}\contents', local_follow: false}
- win_copy: {src: '{{ disk }}\{{ item }}', dest: '{{ disk }}\remote\', remote_src: true}
  loop: [source, 'source\', 'source\inner\a.txt']
END
  converges 3
  said 'link is not copied'
  diff -r files/site "$disk/whole/site"
  rm files/site/link
  diff -r files/site "$disk/contents"
  equal "$(cat "$disk"/remote/{source/inner/,inner/,}a.txt)" $'there\nthere\nthere'
}

test_a_copy_that_cannot_be_made_loses_nothing() {
  mkdir -p files/{cases,colon,circle} "$disk/folder"
  touch files/cases/{a,A} files/colon/a:b
  ln -s . files/circle/self
  echo kept >"$disk/file"
  local before
  before=$(listing)
  write_play 'ignore_errors: true' <<'END'
- win_copy:
  args: "{{ item }}"
  loop:
    - {content: a, dest: '{{ disk }}\missing\a'}
    - {content: a, dest: '{{ disk }}\folder'}
    - {src: '{{ disk }}\missing', dest: "{{ disk }}", remote_src: true}
    - {src: "{{ disk }}", dest: '{{ disk }}\folder', remote_src: true}
    - {src: '{{ disk }}\folder\', dest: '{{ disk }}\file', remote_src: true}
- win_copy: {src: "{{ item }}", dest: "{{ disk }}"}
  loop: [cases, colon, circle]
END
  play 0
  said "missing' does not exist"
  said "'content' needs the name of a file"
  said 'the host has no such file'
  said 'into itself'
  said 'cannot be made a folder'
  said 'are one name'
  said 'Windows allows no such name'
  said 'round in a circle'
  equal "$(listing)" "$before"
}

test_win_file() {
  mkdir -p "$disk"/{'old [1]/inner','old 1',outside}
  touch "$disk"/{'old [1]/inner/.hidden',outside/kept}
  chmod 444 "$disk/old [1]/inner/.hidden"
  ln -s ../outside "$disk/old [1]/link"
  write_play <<'END'
- win_file: {path: '{{ disk }}\{{ item.0 }}', state: "{{ item.1 }}"}
  loop: [['a\b', directory], ['old [1]', absent], ['outside\kept', file], [implied, null]]
END
  converges 1
  grep -q '^+ *"state": "absent"' checked || fail "there is no diff"
  equal "$(cd "$disk" && echo * a/* outside/*)" 'a implied old 1 outside a/b outside/kept'

  touch -d 2001-01-01 "$disk/outside/kept"
  write_play <<'END'
- win_file: {dest: '{{ disk }}\{{ item.0 }}', state: "{{ item.1 }}"}
  loop: [[new, touch], ['outside\kept', touch], [missing, file], [a, file], [new, directory]]
  register: all
  ignore_errors: true
- assert: {that: "all.results | map(attribute='failed') | list == [false, false, true, true, true]"}
END
  play 0
  [[ -f $disk/new && $disk/outside/kept -nt hosts.yml ]] || fail "the files were not touched"
}

test_win_stat() {
  mkdir -p "$disk/folder/inner"
  printf abc | tee "$disk/folder/a [1].txt" >"$disk/folder/inner/b"
  touch -d @1000000000.5 "$disk/folder/a [1].txt"
  ln -s 'folder/a [1].txt' "$disk/link"
  ln -s circle "$disk/circle"
  write_play <<END
- win_stat:
  args: "{{ item | combine({'path': disk ~ '/' ~ item.path}) }}"
  environment: {SHARED_FOLDER: $disk/folder}
  loop:
    - {path: 'folder/a [1].txt'}
    - {path: folder/}
    - {path: link}
    - {path: link, follow: true, checksum_algorithm: sha256, get_size: false}
    - {path: missing/deep}
    - {path: circle, follow: true}
  check_mode: true
  register: all
  ignore_errors: true
- vars: {s: "{{ all.results[:5] | map(attribute='stat') }}"}
  assert:
    that:
      - all is not changed
      - "[s[0].filename, s[0].extension, s[0].size, s[0].lastwritetime] == ['a [1].txt', '.txt', 3, 1000000000.5]"
      - s[0].checksum == 'abc' | hash('sha1') and s[0].owner.endswith('Administrators')
      - s[0].isreg and not s[0].isdir and not s[0].islnk and s[0].nlink == 1 and s[0].hlnk_targets == []
      - s[1].isdir and s[1].size == 6 and s[1].sharename == 'public' and s[1].checksum is undefined
      - s[2].islnk and s[2].lnk_target == 'folder/a [1].txt' and s[2].lnk_source == s[0].path
      - s[3].path == s[0].path and s[3].checksum == 'abc' | hash('sha256') and s[3].size is undefined
      - "s[4] == {'exists': false}"
      - "'circle' in all.results[5].msg"
END
  play 0
}
