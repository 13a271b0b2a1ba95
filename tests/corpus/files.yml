- name: Files
  hosts: host0
  gather_facts: false
  tasks:
    - {file: {path: "{{ root }}/a/b", state: directory, mode: "u=rwx,g=rx,o="}, register: r_folder}
    - {copy: {src: plain.conf, dest: "{{ root }}/a/", mode: "0600"}, register: r_copy, loop: [new, unchanged]}
    - {copy: {content: "new\n", dest: "{{ root }}/a/plain.conf"}, register: r_keeps_mode}
    - {copy: {content: "{{ 'x' * 70000 }}", dest: "{{ root }}/large"}, register: r_large}
    - {copy: {src: "{{ root }}/a/plain.conf", dest: "{{ root }}/twin", remote_src: true}, register: r_remote}
    - {copy: {content: bad, dest: "{{ root }}/twin", validate: "false %s"}, ignore_errors: true}
    - {file: {src: a/plain.conf, dest: "{{ root }}/link", state: link}, register: r_link}
    - {file: {src: "{{ root }}/twin", dest: "{{ root }}/hard", state: hard}, register: r_hard}
    - {file: {src: nowhere, dest: "{{ root }}/broken", state: link, force: true, follow: false}}
    - {copy: {content: x, dest: "{{ root }}/broken", force: false}}
    - {copy: {content: x, dest: "{{ root }}/private", mode: preserve}}
    - {file: {path: "{{ root }}/a", mode: o+rX, recurse: true}, register: r_recurse}
    - {file: {path: "{{ root }}/a/b", state: absent}, register: r_absent}
    - {file: {path: "{{ root }}/none"}, register: r_missing, ignore_errors: true}
    - {stat: {path: "{{ root }}/{{ item }}", get_mime: false, get_attributes: false}, register: r_stat, loop: [hard, link, none]}
    - {slurp: {src: "{{ root }}/link"}, register: r_slurp}
    - {fetch: {src: "{{ root }}/twin", dest: "{{ hostvars.host1.root }}/", flat: true}, register: r_fetch}
    - {assemble: {src: fragments, remote_src: false, dest: "{{ root }}/whole", regexp: '^\d', delimiter: "#"}, register: r_assemble}
    - {find: {paths: "{{ root }}", patterns: "*.conf", recurse: true}, register: r_find}
    - {tempfile: {path: "{{ root }}", prefix: before, suffix: after}, register: temporary}
    - command: mv {{ temporary.path }} {{ root }}/temporary
      failed_when: temporary.path is not search('/before.+after$')

- import_playbook: parts/record.yml
