# The collector has confirmed a finding over several runs before it shows here, so these rules
# judge nothing. The few minutes of `for` let a cause settle before anyone is told.
groups:
  - name: busgauge-records
    rules:
      # One series whichever replicas are scraped. It is held while none answers, or every alert
      # would resolve and then notify again at each restart of the collector.
      - record: busgauge:finding_open
        expr: |
          max by (host, pci, card, kind, cause, culprit, fault) (busgauge_finding_open)
          or (busgauge:finding_open unless on () busgauge_collector_database_up)

      - record: busgauge:bandwidth_bytes_per_second:median_by_driver
        expr: |
          quantile by (card, driver, method, memory_flag, direction, size_bytes) (
            0.5, max without (instance, job, shard) (busgauge_bandwidth_bytes_per_second)
          )

      - record: busgauge:link_share_ratio:median_by_chipset
        expr: |
          quantile by (card, chipset, direction) (
            0.5,
            max by (host, pci, card, direction) (busgauge_link_share_ratio)
            * on (host, pci) group_left (chipset)
            topk by (host, pci) (1, max by (host, pci, chipset) (busgauge_card_info))
          )

  - name: busgauge-alerts
    rules:
      # With no host among its labels, it is one alert for one host or for forty.
      - alert: BusgaugeSharedCause
        expr: count by (cause, culprit) (busgauge:finding_open{culprit!=""})
        labels:
          severity: warning
        annotations:
          summary: "The {{ $labels.cause }} {{ $labels.culprit }} harms GPU transfers"
          description: "Open findings that blame it: {{ $value }}. 'busgauge status' lists them."
          runbook_url: '{{ or $externalLabels.busgauge_docs "docs" }}/runbook.md#busgaugesharedcause'

      - alert: BusgaugeBandwidthLow
        expr: busgauge:finding_open{kind=~"drop|outlier", culprit=""}
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ if $labels.host }}{{ $labels.host }} {{ $labels.pci }}{{ else }}The site{{ end }} is slow ({{ $labels.kind }}), cause {{ $labels.cause }}"
          runbook_url: '{{ or $externalLabels.busgauge_docs "docs" }}/runbook.md#busgaugebandwidthlow'

      - alert: BusgaugeLinkDegraded
        expr: busgauge:finding_open{kind="link_degraded", culprit=""}
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.host }} {{ $labels.pci }} has a degraded link, cause {{ $labels.cause }}"
          runbook_url: '{{ or $externalLabels.busgauge_docs "docs" }}/runbook.md#busgaugelinkdegraded'

      - alert: BusgaugeLinkErrors
        expr: busgauge:finding_open{kind="link_errors"}
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The link of {{ $labels.host }} {{ $labels.pci }} counts errors"
          runbook_url: '{{ or $externalLabels.busgauge_docs "docs" }}/runbook.md#busgaugelinkerrors'

      - alert: BusgaugeCorruptData
        expr: busgauge:finding_open{kind="corrupt"}
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.host }} {{ $labels.pci }} corrupted a transfer, cause {{ $labels.cause }}"
          runbook_url: '{{ or $externalLabels.busgauge_docs "docs" }}/runbook.md#busgaugecorruptdata'

      - alert: BusgaugePlacementChanged
        expr: busgauge:finding_open{kind="placement_changed"}
        for: 5m
        labels:
          severity: info
        annotations:
          summary: "Buffers of {{ $labels.host }} {{ $labels.pci }} now live elsewhere"
          runbook_url: '{{ or $externalLabels.busgauge_docs "docs" }}/runbook.md#busgaugeplacementchanged'

      - alert: BusgaugeCardVanished
        expr: busgauge:finding_open{kind="vanished"}
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.host }} no longer lists the card at {{ $labels.pci }}"
          runbook_url: '{{ or $externalLabels.busgauge_docs "docs" }}/runbook.md#busgaugecardvanished'

      - alert: BusgaugeCardFailing
        expr: busgauge:finding_open{kind="failing", culprit=""}
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Runs of {{ $labels.host }} {{ $labels.pci }} keep failing, cause {{ $labels.cause }}"
          runbook_url: '{{ or $externalLabels.busgauge_docs "docs" }}/runbook.md#busgaugecardfailing'

      - alert: BusgaugeCardUnmeasured
        expr: busgauge:finding_open{kind="unmeasured"}
        for: 5m
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.host }} {{ $labels.pci }} has long gone unmeasured"
          runbook_url: '{{ or $externalLabels.busgauge_docs "docs" }}/runbook.md#busgaugecardunmeasured'

      - alert: BusgaugeAgentSilent
        expr: busgauge:finding_open{kind="silent"}
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The agent on {{ $labels.host }} is silent"
          runbook_url: '{{ or $externalLabels.busgauge_docs "docs" }}/runbook.md#busgaugeagentsilent'

      - alert: BusgaugeNameClash
        expr: busgauge:finding_open{kind="name_clash"}
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Two machines report as {{ $labels.host }}"
          runbook_url: '{{ or $externalLabels.busgauge_docs "docs" }}/runbook.md#busgaugenameclash'

      - alert: BusgaugeCertificateExpiring
        expr: min(busgauge_collector_certificate_expiry_timestamp_seconds) - time() < 21 * 86400
        labels:
          severity: warning
        annotations:
          summary: "A collector's certificate expires within three weeks"
          runbook_url: '{{ or $externalLabels.busgauge_docs "docs" }}/runbook.md#busgaugecertificateexpiring'

      - alert: BusgaugeRunsDropped
        expr: max by (host) (increase(busgauge_agent_dropped_runs_total[1h])) > 0
        labels:
          severity: warning
        annotations:
          summary: "The agent on {{ $labels.host }} has had to drop runs"
          runbook_url: '{{ or $externalLabels.busgauge_docs "docs" }}/runbook.md#busgaugerunsdropped'

      - alert: BusgaugeDatabaseFailing
        expr: min by (instance) (busgauge_collector_database_up) == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "The collector {{ $labels.instance }} cannot write to its database"
          runbook_url: '{{ or $externalLabels.busgauge_docs "docs" }}/runbook.md#busgaugedatabasefailing'

      - alert: BusgaugeCollectorDown
        expr: absent(busgauge_collector_database_up)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "No busgauge collector answers"
          runbook_url: '{{ or $externalLabels.busgauge_docs "docs" }}/runbook.md#busgaugecollectordown'
