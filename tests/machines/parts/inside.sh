# shellcheck shell=bash
# What the `prepare` and `inspect` of every test may call.
export LC_ALL=C.UTF-8

# show PATH...: the mode, owner and content of these files, and of all in these folders.
show() {
  local path
  for path; do
    if [[ ! -e $path && ! -L $path ]]; then
      echo "$path is missing"
      continue
    fi
    find "$path" -printf '%p %M %u:%g %l\n' | sort
    find "$path" -type f -size -20 -print0 | sort -z | xargs -0 -r tail --verbose --lines=+1
    find "$path" -type f -print0 | sort -z | xargs -0 -r sha1sum
  done
}
