---
- name: Set up busgauge
  hosts: busgauge_collector:busgauge_agents
  become: "{{ ansible_user | default('') != 'root' }}"
  roles:
    - busgauge
