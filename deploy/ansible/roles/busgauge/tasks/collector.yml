---
- name: Install the collector
  ansible.builtin.include_tasks: package.yml
  vars:
    busgauge_package: busgauge-collector

- name: Record the name that the certificate is for
  ansible.builtin.copy:
    content: "{{ busgauge_collector_name }}\n"
    dest: /etc/busgauge/collector-name
    mode: "0644"
  register: busgauge_name

- name: Make the certificates and tokens, or a certificate for a new name
  ansible.builtin.command:
    argv: [busgauge-collector, init, --secrets, /etc/busgauge/secrets, --names, "{{ busgauge_collector_name }}"]
    creates: "{{ omit if busgauge_name.changed else '/etc/busgauge/secrets/server.pem' }}"

- name: Configure the collector
  ansible.builtin.copy:
    content: "{{ busgauge_base | combine(busgauge_storage, busgauge_collector_settings) | to_nice_yaml }}"
    dest: /etc/busgauge/collector.yml
    mode: "0644"
  vars:
    busgauge_storage: "{{ {} if 'database' in busgauge_collector_settings else {'data': '/var/lib/busgauge-collector'} }}"
    busgauge_base:
      secrets: /etc/busgauge/secrets
      grpc: 0.0.0.0:{{ busgauge_collector_port }}
  notify: Restart the collector

- name: Run the collector
  ansible.builtin.systemd:
    name: busgauge-collector
    enabled: true
    state: started

- name: Apply the collector's configuration before agents call
  ansible.builtin.meta: flush_handlers

- name: Wait until the collector listens
  ansible.builtin.wait_for:
    port: "{{ busgauge_collector_port }}"
    timeout: 120
