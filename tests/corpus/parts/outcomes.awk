# From a run's output: each host's outcomes with their banners, its recap, and the lines of diffs.
# Each line starts with whom it is about, since only one host's lines have a fixed order.

/^(PLAY|TASK|RUNNING HANDLER) / {
  banner = $0
  sub(/ \*+$/, "", banner)
  if ($1 == "PLAY") print "plays", banner
}

/^(ok|changed|skipping|failed|fatal): \[/ {
  host = $2
  gsub(/\[|\]|:/, "", host)
  outcome = $0
  sub(/ => \{.*/, "", outcome)
  sub(/ +$/, "", outcome)
  sub(/\([0-9.]+\)\]/, "]", outcome)  # Older versions of Ansible give a delegate's address.
  print host, banner, outcome
}

/ : ok=[0-9]+ / { $1 = $1; print }

/^(@@ |[-+])/ && !/^(---|\+\+\+) / { print "diffs", banner, $0 }
