# shellcheck shell=bash
# What ./dev needs from the distribution, and how it gets it.

readonly oldest_clang=19 oldest_boost=1.81

# packages_for PURPOSE: the names, given $clang and $boost.
packages_for() {
  case $1 in
    build)
      echo "clang-$clang" "lld-$clang" cmake ninja-build ccache pkgconf
      packages_for agent
      echo libsqlite3-dev libcli11-dev libcurl4-openssl-dev libpugixml-dev libmimalloc-dev
      # For the dashboard's page. Debian's would conflict with a Node that came from elsewhere.
      command -v node >/dev/null || echo nodejs
      command -v npm >/dev/null || echo npm
      ;;
    # Ubuntu has Chromium only as a snap, under another name.
    browser) if ! command -v chromium >/dev/null && grep -q '^ID=debian' /etc/os-release; then echo chromium; fi ;;
    # The libraries of the agent and the helper, which tools/cross.sh also fetches.
    agent)
      echo "libboost$boost-dev" libssl-dev libyaml-dev libfmt-dev libpcre2-dev libcrypt-dev libtomlplusplus-dev
      # Linking libarchive statically takes the libraries that it uses, too.
      echo libarchive-dev libacl1-dev libbz2-dev liblz4-dev liblzma-dev libzstd-dev
      echo nettle-dev zlib1g-dev
      ;;
    emulation) echo qemu-user busybox ;;
    machines) echo systemd slirp4netns iproute2 ;;
    fleet) echo openssh-client openssh-server sudo openssl iproute2 procps python3 jq ;;
    # What the system modules drive, and what Ansible's own need, in the tests' throw-away machines.
    tools)
      echo socat cron dbus iptables kmod libuser git unzip zip xz-utils bzip2 zstd
      echo gnupg debconf-utils dpkg-dev python3-apt python3-debian python3-venv python3-pip
      echo dnf rpm createrepo-c python3-dnf
      ;;
    # The peers of the stores', providers' and communicators' tests.
    providers) echo etcd-server nftables lxd dnsmasq-base python3-winrm python3-gssapi gss-ntlmssp ;;
    ansible) echo ansible python3-jmespath python3-netaddr ;;
    # llvm has the symbolizer, which puts names in the sanitizers' reports.
    test) echo "libclang-rt-$clang-dev" "llvm-$clang" libgtest-dev libgmock-dev librapidcheck-dev binutils curl procps ;;
    # libFuzzer comes with the sanitizers.
    fuzz) echo "libclang-rt-$clang-dev" "llvm-$clang" ;;
    lint) echo "clang-format-$clang" "clang-tidy-$clang" shellcheck shfmt mypy jq ;;
    package) echo dpkg-dev file ;;
    # What reads a package's manual pages and completions.
    shells) echo man-db zsh fish ;;
    bench)
      echo curl etcd-server jq procps rsync ansible-mitogen
      if grep -q '^ID=debian' /etc/os-release; then echo linux-perf; else echo "linux-tools-$(uname -r)"; fi
      ;;
  esac
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo -- "$@"; fi
}

installed_packages() {
  dpkg-query --show --showformat '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p'
}

# oldest_version PREFIX SUFFIX LEAST: of the package names on standard input that are PREFIX, a
# version and SUFFIX, the oldest version that is at least LEAST. It is the nearest to what CI uses.
oldest_version() {
  sed -n "s/^$1\([0-9.]\+\)$2\$/\1/p" | sort --version-sort | while read -r version; do
    if dpkg --compare-versions "$version" ge "$3"; then echo "$version"; fi
  done | sed -n 1p
}

# choose_versions NAMES: sets $clang and $boost, where they are still empty, from a list of packages.
choose_versions() {
  : "${clang:=$(oldest_version clang- "" $oldest_clang <<<"$1")}"
  : "${boost:=$(oldest_version libboost -dev $oldest_boost <<<"$1")}"
}

missing_packages() {
  local purpose
  for purpose; do packages_for "$purpose"; done | tr ' ' '\n' | sort -u |
    comm -23 - <(installed_packages | sort)
}

# install_for PURPOSE...: installs what is missing, and sets $clang and $boost to their versions.
install_for() {
  clang="" boost=""
  choose_versions "$(installed_packages)"
  if [[ -z $(missing_packages "$@") ]]; then return; fi

  echo "dev: installing the packages that are missing." >&2
  as_root apt-get --quiet update
  choose_versions "$(apt-cache search --names-only '^(clang-|libboost)[0-9]' | cut -d' ' -f1)"
  if [[ -z $clang || -z $boost ]]; then
    echo "dev: this distribution lacks Clang $oldest_clang or Boost $oldest_boost, and anything newer." >&2
    echo "Debian 12 and Ubuntu 24.04 are the oldest that have both." >&2
    exit 1
  fi

  local missing
  mapfile -t missing < <(missing_packages "$@")
  # Two versions of Boost's headers conflict, and whether the other one goes is the user's choice.
  if ! as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get --quiet install --yes --no-install-recommends --no-remove "${missing[@]}"; then
    echo "dev: install these yourself, then run this again: apt-get install ${missing[*]}" >&2
    exit 1
  fi
}

# install_peer VARIABLE FOLDER PROGRAM PACKAGE...: unless VARIABLE is set, sets it to PROGRAM from
# conda-forge's packages, which are kept in the cache as drover-FOLDER.
install_peer() {
  local variable=$1 folder=${XDG_CACHE_HOME:-$HOME/.cache}/drover-$2 program=$3
  if [[ -v $variable ]]; then return; fi
  printf -v "$variable" %s "$folder/bin/$program"
  if [[ -x $folder/bin/$program ]]; then return; fi
  if ! micromamba create -y -q -p "$folder" -c conda-forge "${@:4}"; then
    echo "dev: install micromamba, or set $variable to the $program of $4." >&2
    exit 1
  fi
}

# The package `ansible` adds the collections, and two of their filters need the last two libraries.
install_reference_ansible() {
  install_peer REFERENCE_ANSIBLE ansible-2.20 ansible-playbook ansible-core=2.20 ansible jmespath netaddr
}

install_moto() {
  install_peer MOTO_SERVER moto moto_server moto=5.1 flask flask-cors
}

install_powershell() {
  install_peer POWERSHELL powershell pwsh powershell=7
}
