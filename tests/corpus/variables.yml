# flags: -e layer_extra=extra
- name: Precedence, magic variables and the inventory's types
  hosts: site
  gather_facts: false
  vars: {layer: play, layer_extra: play, anchored: &anchor {a: 1, b: 2}, merged: {<<: *anchor, b: 3}}
  vars_files: [parts/variables.yml]
  tasks:
    - set_fact:
        r_levels: "{{ [level, from_all, lazy, layer, layer_extra, tier | default('none')] }}"
        r_magic: "{{ [group_names, groups.web, ansible_play_hosts, hostvars.host1.lazy, ansible_check_mode] }}"
        r_yaml: [yes, off, 0o7, 017, 0x1f, 1_000, 1e3, 1.5e+3, 1:30, ~, "{{ merged }}"]
    - vars: {layer: block}
      block:
        - set_fact: {r_block: "{{ layer }}"}
        - {set_fact: {r_task: "{{ layer }}"}, vars: {layer: task}}
    - set_fact: {layer: fact, layer_extra: fact}
    - {set_fact: {r_fact: "{{ [layer, layer_extra] }}"}, vars: {layer: task}}
    - {include_vars: {file: parts/variables.yml, name: r_included}}
    - set_fact:
        r_host_line: "{{ [lower, upper, word, octal, release, quoted, pair, cut] }}"
        r_section: "{{ [g_lower, g_upper, g_octal, g_release, g_quoted, g_words, g_number] }}"
      when: "'db' in group_names"
    - group_by: {key: "level_{{ level }}"}
    - add_host: {name: added, groups: late, colour: blue}

- name: Patterns
  hosts: site,!db,&level_web,late
  gather_facts: false
  tasks:
    - set_fact: {r_matched: "{{ ansible_play_hosts_all + [hostvars.added.colour] }}"}

- import_playbook: parts/record.yml
