# Every playbook ends with this. It writes down each host's variables whose names start with r_.
- name: Record
  hosts: localhost
  gather_facts: false
  check_mode: false
  diff: false
  tags: always
  tasks:
    - copy:
        dest: "{{ results_file }}"
        content: |
          {% set results = {} %}
          {% for host in groups.fleet %}
          {% set names = hostvars[host] | select('match', 'r_') | list %}
          {% set _ = results.update({host: dict(names | zip(names | map('extract', hostvars[host])))}) %}
          {% endfor %}
          {{ results | to_json }}
