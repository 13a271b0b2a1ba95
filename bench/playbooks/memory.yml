# After another playbook, while its connections are still open: memory in KiB.
- hosts: fleet[0]
  gather_facts: false
  tasks:
    - debug:
        msg:
          drover: "{{ lookup('file', '/proc/self/status') | regex_findall('VmHWM:\\s*(\\d+)') | first }}"
          ssh: "{{ lookup('pipe', total_of_ssh) }}"
          helper: "{{ lookup('pipe', peak_of_helpers) }}"
      vars:
        total_of_ssh: >-
          pgrep --exact ssh | sed 's|.*|/proc/&/smaps_rollup|' | xargs awk '/^Pss:/ { sum += $2 } END { print sum }'
        peak_of_helpers: >-
          pgrep '^drover-helper' | sed 's|.*|/proc/&/status|' | xargs awk '/^VmHWM:/ { print $2 }' | sort -n | tail -n 1
