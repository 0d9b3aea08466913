---
busgauge_collector:
  hosts:
    collector.example.org:
busgauge_agents:
  hosts:
    gpu[001:040].example.org:
  vars:
    busgauge_agent_settings:
      every: 30m
