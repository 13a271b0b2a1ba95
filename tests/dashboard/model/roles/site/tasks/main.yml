# It names `groups`, which gives the role its own peer relation.
- name: Write <b>the settings</b>
  copy:
    content: "{{ site_names | to_json }} {{ site_limits | to_json }} {{ groups.site | length }}"
    dest: "{{ drover_folder }}/settings"
  notify: Read them back
