# needs: 2.20
- name: Services
  hosts: fleet
  become: true
  gather_facts: false
  tasks:
    - name: Change units
      systemd_service: "{{ item }}"
      register: changes
      loop:
        - {name: t-stale, enabled: true}
        - {name: t-web, state: reloaded, enabled: true, daemon_reload: true}
        - {name: t-web, state: started, enabled: true, masked: false}
        - {name: t-web, state: reloaded}
        - {name: t-static, enabled: true}
        - {name: t-indirect, enabled: false}
        - {name: t-alias, enabled: true}
        - {name: t-many@a, enabled: true, state: started}
        - {name: t-masked, masked: true, enabled: false, state: stopped}
        - {name: t-sysv, enabled: true, state: started}
        - {name: t-session, scope: global, enabled: true}

    - name: Fail
      systemd: {name: "{{ item }}", state: started}
      register: r_failures
      ignore_errors: true
      loop: [t-none, t-broken]

    - name: Predict
      systemd: {name: t-web, state: stopped, enabled: false, masked: true}
      register: predicted
      check_mode: true

    - name: Find the manager
      service: {name: t-web, state: restarted, sleep: 1, masked: false}
      register: restarted

    - service_facts:

    - name: Keep what does not depend on times and ids
      set_fact:
        r_missing: "{{ r_failures.results[0].msg }}"
        r_results: >-
          {{ (changes.results + [predicted, restarted]) | map('dict2items')
             | map('rejectattr', 'key', 'eq', 'status') | map('items2dict') }}
        r_status: "{{ [restarted.status.ActiveState, restarted.status.UnitFileState] }}"
        r_services: "{{ ansible_facts.services | dict2items | selectattr('key', 'match', 't-') | items2dict }}"

- name: Rebooting
  hosts: fleet
  become: true
  gather_facts: false
  tasks:
    - {reboot: {}, check_mode: true, register: r_predicted}
    - {reboot: {reboot_command: "false"}, ignore_errors: true, register: refused}
    - reboot:
        search_paths: [/missing, /srv]
        msg: Back soon
        # The machine shares the kernel, and so its boot id.
        boot_time_command: cut -d' ' -f22 /proc/1/stat
        test_command: systemctl start multi-user.target
      register: rebooted
    - {wait_for_connection: {}, register: waited}
    - set_fact:
        r_reboots: "{{ [refused.failed, refused.rebooted, rebooted.rebooted, waited.elapsed is number] }}"

- import_playbook: ../corpus/parts/record.yml
