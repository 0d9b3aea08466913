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
              summary: "The driver 575.51 harms GPU transfers"
              description: "Open findings that blame it: 3. 'busgauge status' lists them."
              runbook_url: docs/runbook.md#busgaugesharedcause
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
              summary: "h1 17 is slow (drop), cause unknown"
              runbook_url: docs/runbook.md#busgaugebandwidthlow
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
              summary: "h1 17 has a degraded link, cause link_width"
              runbook_url: docs/runbook.md#busgaugelinkdegraded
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
              summary: "The link of h1 17 counts errors"
              runbook_url: docs/runbook.md#busgaugelinkerrors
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
              summary: "h1 17 corrupted a transfer, cause unknown"
              runbook_url: docs/runbook.md#busgaugecorruptdata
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
              summary: "Buffers of h1 17 now live elsewhere"
              runbook_url: docs/runbook.md#busgaugeplacementchanged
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
              summary: "h1 no longer lists the card at 17"
              runbook_url: docs/runbook.md#busgaugecardvanished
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
              summary: "Runs of h1 17 keep failing, cause unknown"
              runbook_url: docs/runbook.md#busgaugecardfailing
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
              summary: "h1 17 has long gone unmeasured"
              runbook_url: docs/runbook.md#busgaugecardunmeasured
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
              summary: "The agent on h1 is silent"
              runbook_url: docs/runbook.md#busgaugeagentsilent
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
              summary: "The link of h1 17 counts errors"
              runbook_url: docs/runbook.md#busgaugelinkerrors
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
              runbook_url: docs/runbook.md#busgaugerunsdropped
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
              runbook_url: docs/runbook.md#busgaugedatabasefailing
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
              runbook_url: docs/runbook.md#busgaugecollectordown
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
              summary: "Two machines report as h1"
              runbook_url: docs/runbook.md#busgaugenameclash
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
              runbook_url: docs/runbook.md#busgaugecertificateexpiring
      - eval_time: 15m
        alertname: BusgaugeCertificateExpiring
        exp_alerts: []
