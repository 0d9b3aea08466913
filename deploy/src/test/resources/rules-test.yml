# Run by `promtool test rules`: for each alert, a case that fires and one that does not.
rule_files:
  - ../../../prometheus/rules.yml
evaluation_interval: 1m

tests:
  - name: one alert for a driver on three hosts, seen by two replicas
    interval: 1m
    input_series:
      - series: 'busgauge_collector_database_up{instance="a"}'
        values: 1x30
      - series: 'busgauge_finding_open{instance="a", host="h1", pci="17", kind="drop", cause="driver", culprit="575.51"}'
        values: 1x10 stale
      - series: 'busgauge_finding_open{instance="b", host="h1", pci="17", kind="drop", cause="driver", culprit="575.51"}'
        values: 1x10 stale
      - series: 'busgauge_finding_open{instance="a", host="h2", pci="17", kind="drop", cause="driver", culprit="575.51"}'
        values: 1x10 stale
      - series: 'busgauge_finding_open{instance="a", host="h3", pci="17", kind="drop", cause="driver", culprit="575.51"}'
        values: 1x10 stale
    alert_rule_test:
      - eval_time: 8m
        alertname: BusgaugeSharedCause
        exp_alerts:
          - exp_labels: {severity: warning, cause: driver, culprit: "575.51"}
            exp_annotations:
              summary: "A finding on 3 hosts: h1, h2, h3; cause driver 575.51"
              description: This finding has closed, or no collector answers. See 'busgauge findings --since 1d'.
              finding_url: /
              runbook_url: /runbook#busgaugesharedcause
      - eval_time: 15m
        alertname: BusgaugeSharedCause
        exp_alerts: []
      - eval_time: 8m
        alertname: BusgaugeBandwidthLow
        exp_alerts: []

  - name: drop fires while it is open
    interval: 1m
    input_series:
      - series: 'busgauge_collector_database_up{instance="a"}'
        values: 1x30
      - series: 'busgauge_finding_open{instance="a", host="h1", pci="17", kind="drop", cause="unknown"}'
        values: 1x10 stale
    alert_rule_test:
      - eval_time: 8m
        alertname: BusgaugeBandwidthLow
        exp_alerts:
          - exp_labels: {severity: warning, host: h1, pci: "17", kind: drop, cause: unknown}
            exp_annotations:
              summary: "drop on h1 17; cause unknown"
              description: This finding has closed, or no collector answers. See 'busgauge findings --since 1d'.
              finding_url: /
              runbook_url: /runbook#busgaugebandwidthlow
      - eval_time: 15m
        alertname: BusgaugeBandwidthLow
        exp_alerts: []

  - name: link_degraded fires while it is open
    interval: 1m
    input_series:
      - series: 'busgauge_collector_database_up{instance="a"}'
        values: 1x30
      - series: 'busgauge_finding_open{instance="a", host="h1", pci="17", kind="link_degraded", cause="link_width"}'
        values: 1x10 stale
    alert_rule_test:
      - eval_time: 8m
        alertname: BusgaugeLinkDegraded
        exp_alerts:
          - exp_labels: {severity: warning, host: h1, pci: "17", kind: link_degraded, cause: link_width}
            exp_annotations:
              summary: "link_degraded on h1 17; cause link_width"
              description: This finding has closed, or no collector answers. See 'busgauge findings --since 1d'.
              finding_url: /
              runbook_url: /runbook#busgaugelinkdegraded
      - eval_time: 15m
        alertname: BusgaugeLinkDegraded
        exp_alerts: []

  - name: link_errors fires while it is open
    interval: 1m
    input_series:
      - series: 'busgauge_collector_database_up{instance="a"}'
        values: 1x30
      - series: 'busgauge_finding_open{instance="a", host="h1", pci="17", kind="link_errors", cause="link_errors"}'
        values: 1x10 stale
    alert_rule_test:
      - eval_time: 8m
        alertname: BusgaugeLinkErrors
        exp_alerts:
          - exp_labels: {severity: warning, host: h1, pci: "17", kind: link_errors, cause: link_errors}
            exp_annotations:
              summary: "link_errors on h1 17; cause link_errors"
              description: This finding has closed, or no collector answers. See 'busgauge findings --since 1d'.
              finding_url: /
              runbook_url: /runbook#busgaugelinkerrors
      - eval_time: 15m
        alertname: BusgaugeLinkErrors
        exp_alerts: []

  - name: corrupt fires while it is open
    interval: 1m
    input_series:
      - series: 'busgauge_collector_database_up{instance="a"}'
        values: 1x30
      - series: 'busgauge_finding_open{instance="a", host="h1", pci="17", kind="corrupt", cause="unknown"}'
        values: 1x10 stale
    alert_rule_test:
      - eval_time: 8m
        alertname: BusgaugeCorruptData
        exp_alerts:
          - exp_labels: {severity: critical, host: h1, pci: "17", kind: corrupt, cause: unknown}
            exp_annotations:
              summary: "corrupt on h1 17"
              description: This finding has closed, or no collector answers. See 'busgauge findings --since 1d'.
              finding_url: /
              runbook_url: /runbook#busgaugecorruptdata
      - eval_time: 15m
        alertname: BusgaugeCorruptData
        exp_alerts: []

  - name: placement_changed fires while it is open
    interval: 1m
    input_series:
      - series: 'busgauge_collector_database_up{instance="a"}'
        values: 1x30
      - series: 'busgauge_finding_open{instance="a", host="h1", pci="17", kind="placement_changed", cause="placement"}'
        values: 1x10 stale
    alert_rule_test:
      - eval_time: 8m
        alertname: BusgaugePlacementChanged
        exp_alerts:
          - exp_labels: {severity: info, host: h1, pci: "17", kind: placement_changed, cause: placement}
            exp_annotations:
              summary: "placement_changed on h1 17; cause placement"
              description: This finding has closed, or no collector answers. See 'busgauge findings --since 1d'.
              finding_url: /
              runbook_url: /runbook#busgaugeplacementchanged
      - eval_time: 15m
        alertname: BusgaugePlacementChanged
        exp_alerts: []

  - name: vanished fires while it is open
    interval: 1m
    input_series:
      - series: 'busgauge_collector_database_up{instance="a"}'
        values: 1x30
      - series: 'busgauge_finding_open{instance="a", host="h1", pci="17", kind="vanished", cause="unknown"}'
        values: 1x10 stale
    alert_rule_test:
      - eval_time: 8m
        alertname: BusgaugeCardVanished
        exp_alerts:
          - exp_labels: {severity: critical, host: h1, pci: "17", kind: vanished, cause: unknown}
            exp_annotations:
              summary: "vanished on h1 17"
              description: This finding has closed, or no collector answers. See 'busgauge findings --since 1d'.
              finding_url: /
              runbook_url: /runbook#busgaugecardvanished
      - eval_time: 15m
        alertname: BusgaugeCardVanished
        exp_alerts: []

  - name: failing fires while it is open
    interval: 1m
    input_series:
      - series: 'busgauge_collector_database_up{instance="a"}'
        values: 1x30
      - series: 'busgauge_finding_open{instance="a", host="h1", pci="17", kind="failing", cause="unknown"}'
        values: 1x10 stale
    alert_rule_test:
      - eval_time: 8m
        alertname: BusgaugeCardFailing
        exp_alerts:
          - exp_labels: {severity: warning, host: h1, pci: "17", kind: failing, cause: unknown}
            exp_annotations:
              summary: "failing on h1 17"
              description: This finding has closed, or no collector answers. See 'busgauge findings --since 1d'.
              finding_url: /
              runbook_url: /runbook#busgaugecardfailing
      - eval_time: 15m
        alertname: BusgaugeCardFailing
        exp_alerts: []

  - name: unmeasured fires while it is open
    interval: 1m
    input_series:
      - series: 'busgauge_collector_database_up{instance="a"}'
        values: 1x30
      - series: 'busgauge_finding_open{instance="a", host="h1", pci="17", kind="unmeasured", cause="unknown"}'
        values: 1x10 stale
    alert_rule_test:
      - eval_time: 8m
        alertname: BusgaugeCardUnmeasured
        exp_alerts:
          - exp_labels: {severity: info, host: h1, pci: "17", kind: unmeasured, cause: unknown}
            exp_annotations:
              summary: "unmeasured on h1 17"
              description: This finding has closed, or no collector answers. See 'busgauge findings --since 1d'.
              finding_url: /
              runbook_url: /runbook#busgaugecardunmeasured
      - eval_time: 15m
        alertname: BusgaugeCardUnmeasured
        exp_alerts: []

  - name: silent fires while it is open
    interval: 1m
    input_series:
      - series: 'busgauge_collector_database_up{instance="a"}'
        values: 1x30
      - series: 'busgauge_finding_open{instance="a", host="h1", pci="", kind="silent", cause="unknown"}'
        values: 1x10 stale
    alert_rule_test:
      - eval_time: 8m
        alertname: BusgaugeAgentSilent
        exp_alerts:
          - exp_labels: {severity: warning, host: h1, kind: silent, cause: unknown}
            exp_annotations:
              summary: "silent on h1"
              description: This finding has closed, or no collector answers. See 'busgauge findings --since 1d'.
              finding_url: /
              runbook_url: /runbook#busgaugeagentsilent
      - eval_time: 15m
        alertname: BusgaugeAgentSilent
        exp_alerts: []

  - name: an alert outlasts an outage of the collector
    interval: 1m
    input_series:
      - series: 'busgauge_collector_database_up{instance="a"}'
        values: 1x9 stale _x10 1x10
      - series: 'busgauge_finding_open{instance="a", host="h1", pci="17", kind="link_errors", cause="link_errors"}'
        values: 1x9 stale
    alert_rule_test:
      - eval_time: 18m
        alertname: BusgaugeLinkErrors
        exp_alerts:
          - exp_labels: {severity: warning, host: h1, pci: "17", kind: link_errors, cause: link_errors}
            exp_annotations:
              summary: "link_errors on h1 17; cause link_errors"
              description: This finding has closed, or no collector answers. See 'busgauge findings --since 1d'.
              finding_url: /
              runbook_url: /runbook#busgaugelinkerrors
      - eval_time: 26m
        alertname: BusgaugeLinkErrors
        exp_alerts: []

  - name: new drops fire and old ones do not
    interval: 1m
    input_series:
      - series: 'busgauge_agent_dropped_runs_total{host="h1"}'
        values: 4x10 9x10
    alert_rule_test:
      - eval_time: 15m
        alertname: BusgaugeRunsDropped
        exp_alerts:
          - exp_labels: {severity: warning, host: h1}
            exp_annotations:
              summary: "The agent on h1 has had to drop runs"
              runbook_url: /runbook#busgaugerunsdropped
      - eval_time: 8m
        alertname: BusgaugeRunsDropped
        exp_alerts: []

  - name: a failing database
    interval: 1m
    input_series:
      - series: 'busgauge_collector_database_up{instance="a"}'
        values: 1x10 0x10
    alert_rule_test:
      - eval_time: 19m
        alertname: BusgaugeDatabaseFailing
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: "The collector a cannot write to its database"
              runbook_url: /runbook#busgaugedatabasefailing
      - eval_time: 12m
        alertname: BusgaugeDatabaseFailing
        exp_alerts: []

  - name: a collector that stays down
    interval: 1m
    input_series:
      - series: 'busgauge_collector_database_up{instance="a"}'
        values: 1x10 stale
    alert_rule_test:
      - eval_time: 20m
        alertname: BusgaugeCollectorDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: "No busgauge collector answers"
              runbook_url: /runbook#busgaugecollectordown
      - eval_time: 8m
        alertname: BusgaugeCollectorDown
        exp_alerts: []
      - eval_time: 13m
        alertname: BusgaugeCollectorDown
        exp_alerts: []

  - name: two machines under one name
    interval: 1m
    input_series:
      - series: 'busgauge_collector_database_up{instance="a"}'
        values: 1x30
      - series: 'busgauge_finding_open{instance="a", host="h1", kind="name_clash", cause="unknown"}'
        values: 1x10 stale
    alert_rule_test:
      - eval_time: 8m
        alertname: BusgaugeNameClash
        exp_alerts:
          - exp_labels: {severity: warning, host: h1, kind: name_clash, cause: unknown}
            exp_annotations:
              summary: "name_clash on h1"
              description: This finding has closed, or no collector answers. See 'busgauge findings --since 1d'.
              finding_url: /
              runbook_url: /runbook#busgaugenameclash
      - eval_time: 15m
        alertname: BusgaugeNameClash
        exp_alerts: []

  - name: a certificate that is renewed late
    interval: 1m
    input_series:
      - series: 'busgauge_collector_certificate_expiry_timestamp_seconds{instance="a"}'
        values: 1000000x10 70000000x10
    alert_rule_test:
      - eval_time: 8m
        alertname: BusgaugeCertificateExpiring
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "A collector's certificate expires within three weeks"
              runbook_url: /runbook#busgaugecertificateexpiring
      - eval_time: 15m
        alertname: BusgaugeCertificateExpiring
        exp_alerts: []

  - name: a second fault keeps its rack, and its figures change without a new alert
    interval: 1m
    input_series:
      - series: 'busgauge_collector_pages_info{url="http://c"}'
        values: 1x30
      - series: 'busgauge_finding_open{host="h1", pci="17", kind="drop", cause="unknown", fault="1", rack="r3"}'
        values: 1x30
      - series: 'busgauge_finding_info{host="h1", pci="17", kind="drop", cause="unknown", fault="1", rack="r3", id="a1", what="Pinned downloads fell", next_check="Look."}'
        values: 1x30
      - series: 'busgauge_finding_onset_timestamp_seconds{id="a1"}'
        values: 1772438405x30
      - series: 'busgauge_finding_before_bytes_per_second{id="a1"}'
        values: 50e9x30
      - series: 'busgauge_finding_after_bytes_per_second{id="a1"}'
        values: 44e9x5 43e9x25
    alert_rule_test:
      - eval_time: 8m
        alertname: BusgaugeBandwidthLow
        exp_alerts:
          - exp_labels: {severity: warning, host: h1, pci: "17", kind: drop, cause: unknown, fault: "1", rack: r3}
            exp_annotations:
              summary: "Pinned downloads fell 14% on h1 17; cause unknown"
              description: "Since 2026-03-02 08:00 UTC, 43.00 GB/s instead of 50.00. Look. http://c/finding?id=a1"
              finding_url: http://c/finding?id=a1
              runbook_url: http://c/runbook#busgaugebandwidthlow

  - name: a pooled fall names its hosts
    interval: 1m
    input_series:
      - series: 'busgauge_collector_pages_info{url="http://c"}'
        values: 1x30
      - series: 'busgauge_finding_open{kind="drop", cause="unknown"}'
        values: 1x30
      - series: 'busgauge_finding_info{kind="drop", cause="unknown", id="a1", what="Pinned uploads fell", next_check="Look."}'
        values: 1x30
      - series: 'busgauge_pooled_finding_host{kind="drop", cause="unknown", host="h1"}'
        values: 1x30
      - series: 'busgauge_pooled_finding_host{kind="drop", cause="unknown", host="h2"}'
        values: 1x30
      - series: 'busgauge_finding_onset_timestamp_seconds{id="a1"}'
        values: 1772438405x30
      - series: 'busgauge_finding_before_bytes_per_second{id="a1"}'
        values: 50e9x30
      - series: 'busgauge_finding_after_bytes_per_second{id="a1"}'
        values: 48.5e9x30
    alert_rule_test:
      - eval_time: 8m
        alertname: BusgaugeBandwidthLow
        exp_alerts:
          - exp_labels: {severity: warning, kind: drop, cause: unknown}
            exp_annotations:
              summary: "Pinned uploads fell 3.0% on 2 hosts: h1, h2; cause unknown"
              description: "Since 2026-03-02 08:00 UTC, 48.50 GB/s instead of 50.00. Look. http://c/finding?id=a1"
              finding_url: http://c/finding?id=a1
              runbook_url: http://c/runbook#busgaugebandwidthlow

  - name: a webhook that keeps failing alerts, and a brief failure does not
    interval: 1m
    input_series:
      - series: 'busgauge_collector_webhook_up'
        values: 0x5 1x5 0x30
    alert_rule_test:
      - eval_time: 20m
        alertname: BusgaugeWebhookFailing
        exp_alerts: []
      - eval_time: 30m
        alertname: BusgaugeWebhookFailing
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "The chat is not being told of findings"
              runbook_url: /runbook#busgaugewebhookfailing
