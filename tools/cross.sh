# shellcheck shell=bash disable=SC2154
# The libraries for building the agent and the helper for the other of x86_64 and aarch64.
# They are only downloaded and unpacked: the host's apt and dpkg know nothing of them.

# cross_packages: the names. The C++ library is the one that Clang picks on this host, the newest.
cross_packages() {
  echo libc6-dev
  installed_packages | grep -E '^libstdc\+\+-[0-9]+-dev$' | sort --version-sort | tail -n 1
  packages_for agent | tr ' ' '\n'
}

# write_apt_config FOLDER ARCHITECTURE: FOLDER/apt.conf, for an apt that keeps all its state there.
write_apt_config() {
  mkdir -p "$1/lists/partial" "$1/archives/partial"
  touch "$1/status"
  cat >"$1/apt.conf" <<END
#clear APT::Architectures;
#clear APT::Update;
APT::Architecture "$2";
APT::Architectures { "$2"; };
APT::Sandbox::User "$(id --user --name)";
Acquire::Languages "none";
Dir::State "$1";
Dir::State::lists "$1/lists";
Dir::State::status "$1/status";
Dir::Cache "$1";
Dir::Cache::archives "$1/archives";
Dir::Log "$1";
END
}

# unpack_packages FOLDER ARCHITECTURE NAME...: those and what they depend on, into FOLDER/root.
unpack_packages() {
  local apt=(apt-get --config-file "$1/apt.conf" --quiet=2) package
  write_apt_config "$1" "$2"
  # A source that fails matters only if a package is then missing.
  "${apt[@]}" update || true
  "${apt[@]}" install --download-only --no-install-recommends "${@:3}" || return
  mkdir "$1/root"
  for package in "$1"/archives/*.deb; do
    # With the time of now, so that what was built from older libraries is built again.
    dpkg-deb --fsys-tarfile "$package" | tar --extract --touch --directory "$1/root" || return
  done
}

# install_cross_libraries: exports $CROSS_MACHINE and $CROSS_ROOT, for the preset `cross`.
# Fails, and says why, where they cannot be had.
install_cross_libraries() {
  local architecture names versions work
  case $(uname -m) in
    x86_64) export CROSS_MACHINE=aarch64 && architecture=arm64 ;;
    aarch64) export CROSS_MACHINE=x86_64 && architecture=amd64 ;;
    *)
      echo "dev: only an x86_64 or aarch64 host builds the programs for another architecture." >&2
      return 1
      ;;
  esac
  export CROSS_ROOT=${XDG_CACHE_HOME:-$HOME/.cache}/drover-cross-$CROSS_MACHINE

  # They are linked statically, so they are fetched anew whenever the host's own were upgraded.
  mapfile -t names < <(cross_packages)
  versions=$(dpkg-query --show "${names[@]}")
  if cmp --silent "$CROSS_ROOT/host-versions" - <<<"$versions"; then return; fi

  echo "dev: downloading the libraries for $CROSS_MACHINE into $CROSS_ROOT." >&2
  work=$CROSS_ROOT.partial
  rm -rf "$work"
  if ! unpack_packages "$work" $architecture "${names[@]}"; then
    echo "dev: apt could not get the $architecture packages, so nothing is built for $CROSS_MACHINE hosts." >&2
    echo "Check that its sources can be reached, and are not limited to this host's architecture." >&2
    echo "Ubuntu keeps arm64 in an archive apart: add it to them with [arch=$architecture]." >&2
    rm -rf "$work"
    return 1
  fi
  echo "$versions" >"$work/root/host-versions"
  rm -rf "$CROSS_ROOT" && mv "$work/root" "$CROSS_ROOT" && rm -rf "$work"
}
