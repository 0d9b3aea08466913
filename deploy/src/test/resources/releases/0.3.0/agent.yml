host: from-the-file
state: /var/lib/busgauge-agent
collector: [a.example.org:7470, b.example.org:7470]
every: 30m
minimum-gap: 5m
spool-limit: 64MiB
profile: quick
size: [1MiB, 2MiB]
device-type: cpu
window: [Mon-Sun]
gate: test -n "$CARD_PCI"
timeout: 2m
allow-exclusive: yes
labels: {rack: r3, team: vision}
off-for: 2d
quiet-wait: 1s
whole-machine-every: 2d
exit-on-new-driver: no
beside-jobs: yes
beside-jobs-after: 2h
ephemeral: no
