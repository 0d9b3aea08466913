---
- name: Restart the collector
  ansible.builtin.systemd:
    name: busgauge-collector
    state: restarted

- name: Restart the agent
  ansible.builtin.systemd:
    name: busgauge-agent
    state: restarted
