# shellcheck shell=bash
prepare() { groupadd old; }
inspect() { show /etc/group; }
