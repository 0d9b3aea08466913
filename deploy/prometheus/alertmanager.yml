route:
  receiver: lab
  # One notification for each culprit, and one for each other kind of trouble, however many hosts.
  group_by: [alertname, cause, culprit]
  group_wait: 2m
  group_interval: 15m
  repeat_interval: 24h
  # Alerts have their hosts' labels, so a rack or a team can have a receiver of its own:
  # routes:
  #   - {matchers: ['rack = "r3"'], receiver: rack-3}

inhibit_rules:
  # With the collector down or unable to store, what it last said is no news.
  - source_matchers: ['alertname =~ "BusgaugeCollectorDown|BusgaugeDatabaseFailing"']
    target_matchers: ['alertname =~ "BusgaugeAgentSilent|BusgaugeCardUnmeasured"']
  # A card that is gone, or a host that is, cannot be helped with its lesser troubles.
  - source_matchers: ['alertname = "BusgaugeCardVanished"']
    target_matchers: ['severity =~ "warning|info"', 'pci != ""']
    equal: [host, pci]
  - source_matchers: ['alertname = "BusgaugeAgentSilent"']
    target_matchers: ['severity =~ "warning|info"', 'pci != ""']
    equal: [host]

receivers:
  - name: lab
    webhook_configs:
      - url: http://127.0.0.1:5001/
