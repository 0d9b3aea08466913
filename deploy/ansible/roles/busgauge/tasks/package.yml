---
- name: Install with apt {{ busgauge_package }}
  when: ansible_facts.os_family == "Debian"
  block:
    - name: Copy the package
      ansible.builtin.copy:
        src: "{{ busgauge_packages }}/{{ busgauge_package }}_{{ busgauge_version }}_all.deb"
        dest: /var/cache/{{ busgauge_package }}.deb
        mode: "0644"

    - name: Refresh the package lists
      ansible.builtin.apt:
        update_cache: true
        cache_valid_time: 86400
      changed_when: false

    - name: Install the package
      ansible.builtin.apt:
        deb: /var/cache/{{ busgauge_package }}.deb
        install_recommends: false

- name: Install with dnf {{ busgauge_package }}
  when: ansible_facts.os_family != "Debian"
  block:
    - name: Copy the package
      ansible.builtin.copy:
        src: "{{ busgauge_packages }}/{{ busgauge_package }}-{{ busgauge_version }}-1.noarch.rpm"
        dest: /var/cache/{{ busgauge_package }}.rpm
        mode: "0644"

    - name: Install the package, which is not signed
      ansible.builtin.dnf:
        name: /var/cache/{{ busgauge_package }}.rpm
        disable_gpg_check: true
        install_weak_deps: false
