# shellcheck shell=bash
prepare() {
  bash /srv/files/archives /srv/www
  echo hello >/srv/www/hello
  touch --date=@1000000000 /srv/www/hello
  (cd /srv/www && sha256sum numbers hello >SUMS)
  install --directory --owner=fleet /srv/out/{,tar,stripped,zip,local}
  systemd-run --quiet python3 /srv/files/web_server.py /srv/www 8080 8443
  socat -u /dev/null UNIX-CONNECT:/srv/www/socket,retry=600,interval=0.05
  cat /srv/www/cert.pem >>/etc/ssl/certs/ca-certificates.crt
}

inspect() {
  show /srv/out
  find /srv/out/{tar,stripped,zip} -type f -printf '%p %n %Ts\n' | sort
}
