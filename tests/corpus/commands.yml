- name: Commands and facts
  hosts: host0
  gather_subset: [min]
  environment: {LAYER: play}
  vars:
    probe: echo "$LAYER ${TASK-unset} $(umask) $(basename "$PWD")"
  tasks:
    - set_fact:
        r_facts: "{{ names | map('extract', ansible_facts) | list }}"
      vars:
        names: [system, os_family, distribution, distribution_major_version, distribution_release,
                architecture, hostname, kernel, user_id, user_dir, pkg_mgr]
    - {ping: {data: hello}, register: r_ping}
    - {command: {argv: [printf, "%s|", a b, "*"]}, register: r_argv}
    - {command: {cmd: cat, stdin: fed}, register: r_stdin}
    - {command: "touch made creates={{ root }}/made chdir={{ root }}", register: r_creates, loop: [1, 2]}
    - {shell: echo out; echo err >&2; exit 3, register: r_failed, ignore_errors: true}
    - name: A task's environment, folder and umask
      shell: umask 077; {{ probe }}
      args: {chdir: "{{ root }}"}
      environment: {LAYER: task, TASK: 5}
      register: r_during
    - {name: The next has none of them, shell: "{{ probe }}", register: r_after}
    - {command: id -un, become: true, become_user: app, register: r_become}
    - {command: echo secret, no_log: true, register: r_hidden}
    - {raw: echo bare, register: bare}
    - {script: "mark.sh 'a b' {{ root }}/marked", register: script}
    - set_fact: {r_bare: "{{ [bare.rc, bare.stdout_lines, script.stdout_lines] }}"}
    - {command: echo later, async: 60, poll: 0, register: job}
    - {async_status: {jid: "{{ job.ansible_job_id }}"}, register: done, until: done is finished, retries: 60, delay: 1}
    - set_fact: {r_job: "{{ done.stdout }}"}

- import_playbook: parts/record.yml
