- hosts: fleet
  become: true
  gather_facts: false
  tasks:
    - systemd_service: "{{ item }}"
      register: units
      ignore_errors: true
      loop:
        - {name: t-stale, enabled: true}
        - {name: t-web, state: reloaded, enabled: true}
        - {name: t-web, state: started, enabled: true, masked: false}
        - {name: t-web, state: reloaded}
        - {name: t-web}
        - {name: t-static, enabled: true}
        - {name: t-static, enabled: false}
        - {name: t-indirect, enabled: false}
        - {name: t-indirect, enabled: true}
        - {name: t-alias, enabled: true, state: started}
        - {name: t-alias, enabled: false}
        - {name: t-many@a, enabled: true, state: started}
        - {name: t-many@, enabled: true}
        - {name: t-many@, state: started}
        - {name: t-masked, masked: true, enabled: false}
        - {name: t-masked, masked: true, enabled: false, state: stopped}
        - {name: t-masked, state: started}
        - {name: t-masked, enabled: true}
        - {name: t-masked, masked: false, enabled: true, state: started}
        - {name: t-sysv, enabled: true, state: started}
        - {name: t-sysv, enabled: true}
        - {name: t-sysv, enabled: false}
        - {name: t-none, state: stopped}
        - {name: t-none, enabled: false}
        - {name: t-none, masked: true}
        - {name: t-broken, state: started}
        - {name: t-session, scope: global, enabled: true}
        - {name: t-session, scope: global, enabled: true}
        - {name: t-session, scope: user, state: started}
        - {daemon_reload: true}
        - {state: started}
        - {}
        - {name: "t-*", state: started}
    - systemd_service: "{{ item }}"
      register: checked
      check_mode: true
      ignore_errors: true
      loop:
        - {name: t-web, state: stopped, enabled: false, masked: true}
        - {name: t-none2, state: started}
    - service: "{{ item }}"
      register: plain
      ignore_errors: true
      loop:
        - {name: t-web, state: restarted, sleep: 1, args: x, daemon_reload: true}
        - {name: t-web, state: started, use: systemd}
    - service_facts:
    - set_fact:
        r_facts: "{{ ansible_facts.services | dict2items | rejectattr('key', 'search', 'user|session|drover') | items2dict }}"
        r_all: "{{ (units.results + checked.results + plain.results) | map('dict2items') | map('rejectattr', 'key', 'eq', 'status') | map('items2dict') }}"
        r_status: "{{ (units.results + checked.results + plain.results) | map(attribute='status', default={'no':1}) | map('length') }}"
        r_one: "{{ units.results[2].status | dict2items | selectattr('key', 'match', 'Exec(Start|Reload)$|Id|Names|Desc|Unit') | map(attribute='value') | map('regex_replace', 'start_time.*', '') }}"
- import_playbook: ../corpus/parts/record.yml
