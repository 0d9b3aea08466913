---
# Where `mvn package` left the packages, on the machine that runs Ansible.
busgauge_packages: "{{ role_path }}/../../../target"
busgauge_version: 0.3.0

# The name or address by which agents reach the collector.
busgauge_collector_host: "{{ groups['busgauge_collector'] | first }}"
busgauge_collector_name: "{{ hostvars[busgauge_collector_host].ansible_host | default(busgauge_collector_host) }}"
busgauge_collector_port: 7470

# Further keys for the two configuration files.
busgauge_collector_settings: {}
busgauge_agent_settings: {}
