# needs: 2.20
# flags: --diff
- name: Downloads, requests and archives
  hosts: fleet
  become: true
  gather_facts: false
  vars:
    web: http://127.0.0.1:8080
    secure: https://localhost:8443
  tasks:
    - {get_url: {url: "{{ web }}/hello", dest: /srv/out/hello}, check_mode: true, register: got_checked}
    - get_url: {url: "{{ secure }}/hello", dest: /srv/out/hello, owner: daemon, checksum: "{{ item }}"}
      loop: ["", "", "sha256:{{ web }}/SUMS"]
      register: got
    - name: A wrong checksum
      get_url: {url: "{{ web }}/numbers", dest: /srv/out/hello, checksum: "md5:0123"}
      register: got_wrong
      ignore_errors: true
    - {get_url: {url: "{{ web }}/missing", dest: /srv/out/missing}, register: r_missing, ignore_errors: true}
    - get_url: {url: "{{ web }}/basic", dest: /srv/out, username: ann, password: open sesame, mode: "0600"}
      become: false
      register: got_into_folder

    - uri: {url: "{{ web }}/echo", method: POST, body: {a: [1, é]}, body_format: json, headers: {X-N: 1}}
      register: r_json
    - {uri: {url: "{{ web }}/echo", method: PUT, src: motd}, register: r_sent}
    - {uri: {url: "{{ web }}/say?status=302&Location=echo&Set-Cookie=a=b"}, register: r_redirected}
    - uri: {url: "{{ secure }}/echo", client_cert: /srv/www/cert.pem, client_key: /srv/www/key.pem}
      environment: {https_proxy: "{{ web }}"}
      register: r_tunnelled
    - uri: {url: "{{ web }}/say?status=404&body=no", return_content: true}
      register: r_wrong_status
      ignore_errors: true
    - {uri: {url: "{{ web }}/hello", dest: /srv/out/saved, mode: "0640"}, register: r_saved}

    - unarchive: {src: /srv/www/app.tar.xz, dest: /srv/out/tar, remote_src: true, exclude: "*.md", list_files: true}
      loop: [new, unchanged]
      register: unpacked_tar
    - unarchive:
        src: "{{ web }}/app.tar.gz"
        dest: /srv/out/stripped
        remote_src: true
        extra_opts: --strip-components=1
        group: daemon
        mode: go-w
      register: unpacked_url
    - unarchive: {src: /srv/www/app.zip, dest: /srv/out/zip, remote_src: true}
      become: false
      check_mode: "{{ item == 'checked' }}"
      loop: [checked, new]
      register: unpacked_zip
    - {fetch: {src: /srv/www/big.tar.gz, dest: "{{ results_file }}.tar.gz", flat: true}, become: false}
    - unarchive: {src: "{{ results_file }}.tar.gz", dest: /srv/out/local}
      loop: [new, unchanged]
      register: unpacked_local

    - name: Leave out temporary files' names, and the words of tar and unzip
      set_fact:
        r_results: >-
          {{ ([got_checked, got_wrong, got_into_folder, unpacked_url] + got.results
              + unpacked_local.results + unpacked_tar.results + unpacked_zip.results)
             | map('dict2items') | map('rejectattr', 'key', 'in', ['src', 'extract_results'])
             | map('items2dict') | list }}

- import_playbook: ../corpus/parts/record.yml
