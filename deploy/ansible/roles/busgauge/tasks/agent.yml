---
- name: Install the agent
  ansible.builtin.include_tasks: package.yml
  vars:
    busgauge_package: busgauge-agent

- name: Read the authority and the join token
  ansible.builtin.slurp:
    src: /etc/busgauge/secrets/{{ item }}
  loop: [ca.pem, join.token]
  delegate_to: "{{ busgauge_collector_host }}"
  register: busgauge_secrets
  no_log: true

- name: Hand them to the agent
  ansible.builtin.copy:
    content: "{{ item.content | b64decode }}"
    dest: /etc/busgauge/{{ item.item }}
    group: busgauge-agent
    mode: "0640"
  loop: "{{ busgauge_secrets.results }}"
  no_log: true

- name: Configure the agent
  ansible.builtin.copy:
    content: "{{ busgauge_base | combine(busgauge_agent_settings) | to_nice_yaml }}"
    dest: /etc/busgauge/agent.yml
    mode: "0644"
  vars:
    busgauge_base:
      state: /var/lib/busgauge-agent
      collector: "{{ busgauge_collector_name }}:{{ busgauge_collector_port }}"
      ca: /etc/busgauge/ca.pem
      join-token-file: /etc/busgauge/join.token
  notify: Restart the agent

- name: Run the agent
  ansible.builtin.systemd:
    name: busgauge-agent
    enabled: true
    state: started
