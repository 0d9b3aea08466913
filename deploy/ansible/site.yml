---
- name: Set up busgauge
  hosts: busgauge_collector:busgauge_agents
  become: true
  roles:
    - busgauge
