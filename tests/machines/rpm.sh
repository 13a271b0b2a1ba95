# shellcheck shell=bash

# The repository `base` has version 1.0 of each package and a group; `updates`, which is disabled,
# has 2.0 and 3.0 and two advisories.
make_repositories() {
  local edition
  for edition in 1:base 2:updates 3:updates; do
    rpmbuild --quiet -bb --define "edition ${edition%:*}" --define "_rpmdir /srv/${edition#*:}" \
      --define '__os_install_post %nil' --define '__check_files %nil' /srv/files/rpm/tiny.spec
  done
  createrepo_c --quiet --no-database --groupfile /srv/files/rpm/comps.xml /srv/base
  createrepo_c --quiet --no-database /srv/updates
  modifyrepo_c /srv/files/rpm/updateinfo.xml /srv/updates/repodata
  mkdir /etc/yum.repos.d
  printf '[%s]\nname=Tiny\nbaseurl=file:///srv/%s\ngpgcheck=0\nenabled=%s\n' \
    base base 1 updates updates 0 >/etc/yum.repos.d/tiny.repo
}

prepare() {
  # Debian's rpm keeps a database in each user's home, and its dnf cannot tell the release.
  mkdir -p /etc/rpm
  echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros
  echo 1 >/etc/dnf/vars/releasever
  rpm --initdb
  make_repositories
}

inspect() {
  rpm --query --all | sort
  show /etc/yum.repos.d
}
