# needs: 2.20
# flags: --diff
- name: A host's settings
  hosts: fleet
  become: true
  gather_facts: false
  tasks:
    - cron: {name: backup, user: fleet, minute: "*/5", hour: 2, job: "{{ item }}"}
      loop: [save, save, save --all]
      register: r_job
    - {cron: {name: MAILTO, env: true, user: fleet, value: root, insertafter: PATH}, register: r_variable}
    - {cron: {name: backup, user: fleet, state: absent}, check_mode: true, register: r_job_checked}
    - cron: {name: boot, cron_file: toy, user: root, special_time: reboot, job: start, disabled: true}
      register: r_cron_file

    - {hostname: {name: web.example.org}, loop: [new, unchanged], register: r_hostname}

    - ansible.posix.sysctl: {name: toy.new, value: true, sysctl_set: true}
      register: r_sysctl
    - ansible.posix.sysctl: {name: kernel.ostype, value: Linux}
      loop: [new, unchanged]
      register: r_sysctl_live
    - {sysctl: {name: toy.old, state: absent, reload: false}, register: r_sysctl_removed}

    - ansible.posix.mount: {path: /srv/mnt/my disk, src: tmpfs, fstype: tmpfs, opts: "size={{ item }}", state: mounted}
      loop: [1m, 1m, 2m]
      register: r_mounted
    - ansible.posix.mount: {path: /srv/mnt/bind, src: /srv/bound, fstype: none, opts: bind, state: "{{ item }}"}
      loop: [mounted, absent]
      register: r_bound
    - {mount: {path: none, src: /swap2, fstype: swap, opts: sw, boot: false, state: present}, register: r_swap}
    - name: What does not mount leaves no line and no folder
      mount: {path: /srv/mnt/bad, src: tmpfs, fstype: tmpfs, opts: nonsense, state: mounted}
      register: r_not_mounted
      ignore_errors: true

    - community.general.modprobe: {name: toy, params: a=1 b=2, persistent: present}
      environment: {PYTHONPATH: /srv/python}
      loop: [new, unchanged]
      register: r_loaded
    - modprobe: {name: toy_built_in, state: absent}
      environment: {PYTHONPATH: /srv/python}
      register: r_unloaded

    - community.general.ini_file: {path: /srv/app.ini, section: main, option: port, value: 80, mode: "0640"}
      loop: [new, unchanged]
      register: r_option
    - {ini_file: {path: /srv/app.ini, section: main, option: host, values: [b, c, d]}, register: r_values}
    - {ini_file: {path: /srv/app.ini, section: old, state: absent}, register: r_section_removed}
    - {ini_file: {path: /srv/new/my.cnf, section: db, option: quick, allow_no_value: true}, register: r_created}

    - community.general.alternatives:
        name: toy
        link: /usr/local/bin/toy
        path: /srv/toys/a
        subcommands: [{name: toy.1, link: /usr/local/toy.1, path: /srv/toys/a.1}]
      loop: [new, unchanged]
      register: r_selected
    - {alternatives: {name: toy, path: /srv/toys/b, priority: 70, state: auto}, register: r_auto}

    - {iptables: {chain: TOY, chain_management: true}, register: r_chain}
    - iptables: {chain: TOY, protocol: tcp, source: "!10.0.0.0/8", destination_port: 80, jump: "{{ item }}"}
      loop: [ACCEPT, ACCEPT]
      register: r_rule
    - {iptables: {chain: TOY, action: insert, in_interface: toy0, jump: DROP}, register: r_inserted}
    - {iptables: {chain: FORWARD, policy: DROP, ip_version: ipv6}, register: r_policy}

- import_playbook: ../corpus/parts/record.yml
