# shellcheck shell=bash

# commit FILE TEXT: with a fixed time, so that both machines have the same hashes.
commit() {
  echo "$2" >"$1"
  git add .
  git commit --quiet --message="$2"
}

# It notes its options, and serves the repository on this machine.
stand_in_for_ssh() {
  install --mode=755 /dev/stdin /usr/local/bin/ssh <<'END'
#!/bin/bash
printf '%s\n' "${@:1:$#-1}" >/srv/ssh_words
exec sh -c "${*: -1}"
END
}

prepare() {
  export GIT_AUTHOR_DATE=2020-01-01T00:00:00Z GIT_COMMITTER_DATE=2020-01-01T00:00:00Z
  git config --system user.name Toy
  git config --system user.email toy@example.org
  git config --system init.defaultBranch main
  git config --system protocol.file.allow always
  stand_in_for_ssh
  git init --quiet /srv/part
  cd /srv/part || return
  commit part one
  git init --quiet /srv/origin
  cd /srv/origin || return
  commit file one
  git tag --annotate --message=first v1
  git checkout --quiet -b feature
  git submodule --quiet add /srv/part part
  commit file feature
  git checkout --quiet main
  rm -r part
  commit file two
  git clone --quiet /srv/origin /srv/work/edited
  git clone --quiet file:///srv/origin /srv/work/behind
  echo mine >/srv/work/edited/file
  commit file three
}

inspect() {
  local folder
  show /srv/ssh_words /srv/out.tar
  for folder in /srv/work/*; do
    echo "$folder"
    git -C "$folder" for-each-ref
    git -C "$folder" log --format='%h%d'
    git -C "$folder" config --local --list
    if [[ -e $folder/.git ]]; then
      git -C "$folder" status --short --branch
      find "$folder" -name .git -prune -o -printf '%p %M\n' | sort
    fi
  done
}
