---
- name: Copy {{ busgauge_package }}
  ansible.builtin.copy:
    src: "{{ busgauge_packages }}/{{ busgauge_package }}_{{ busgauge_version }}_all.deb"
    dest: /var/cache/{{ busgauge_package }}.deb
    mode: "0644"

- name: Refresh the package lists
  ansible.builtin.apt:
    update_cache: true
    cache_valid_time: 86400
  changed_when: false

- name: Install {{ busgauge_package }}
  ansible.builtin.apt:
    deb: /var/cache/{{ busgauge_package }}.deb
    install_recommends: false
