---
- name: Set up the collector
  ansible.builtin.include_tasks: collector.yml
  when: inventory_hostname == busgauge_collector_host

- name: Set up an agent
  ansible.builtin.include_tasks: agent.yml
  when: "'busgauge_agents' in group_names"
