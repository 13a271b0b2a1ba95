# shellcheck shell=bash

# make_wheel NAME VERSION [REQUIREMENT...]
make_wheel() {
  local about=$1-$2.dist-info requirement
  cd "$(mktemp --directory)" || return
  mkdir "$about"
  echo "version = '$2'" >"$1.py"
  printf 'Metadata-Version: 2.1\nName: %s\nVersion: %s\nProvides-Extra: more\n' "$1" "$2" >"$about/METADATA"
  for requirement in "${@:3}"; do echo "Requires-Dist: $requirement"; done >>"$about/METADATA"
  printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >"$about/WHEEL"
  printf '%s,,\n' "$1.py" "$about"/{METADATA,WHEEL,RECORD} >"$about/RECORD"
  zip --quiet --recurse-paths "/srv/wheels/$1-$2-py3-none-any.whl" .
}

prepare() {
  mkdir /srv/wheels
  make_wheel toy_app 1.0 'toy-lib (>=1)' 'toy-more; extra == "more"' 'toy-old; python_version < "3"'
  make_wheel toy_app 2.0 'toy-lib>=1'
  make_wheel toy_lib 1.0
  make_wheel toy_more 1.0
  printf '# Ours\r\ntoy-app==1.0  # pinned\r\n' >/srv/requirements.txt
  # Borrowing the machine's pip is quicker than installing one.
  python3 -m venv --without-pip --system-site-packages /srv/env
  printf '#!/srv/env/bin/python3\nimport pip\nexit(pip.main())\n' | install --mode=755 /dev/stdin /srv/env/bin/pip3
}

inspect() {
  show /srv/env/lib/*/site-packages/*.py
}
