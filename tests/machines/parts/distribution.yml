- raw: bash /srv/files/facts/pose {{ distribution }}
- setup:
    gather_subset: ['!all', '!min', distribution, pkg_mgr, service_mgr, lsb]
    filter: [distribution*, os_family, "*_mgr", lsb]
  register: gathered
- set_fact:
    "r_{{ distribution | regex_replace('[.-]', '_') }}": "{{ gathered.ansible_facts }}"
