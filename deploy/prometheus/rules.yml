# The collector has confirmed a finding over several runs before it shows here, so these rules
# judge nothing. The few minutes of `for` let a cause settle before anyone is told.
groups:
  - name: busgauge-records
    rules:
      # Where alerts link to. It is held while no collector answers.
      - record: busgauge:pages
        expr: topk(1, max by (url) (busgauge_collector_pages_info)) or on () busgauge:pages

      # One series whichever replicas are scraped, with the site's own labels, such as rack. It is
      # held while none answers, or every alert would resolve and notify again at each restart.
      - record: busgauge:finding_open
        expr: |
          max without (instance, job, shard, pod, namespace, service, endpoint, container) (busgauge_finding_open)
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
      # With no host among its labels, it is one alert for one host or for forty; or one for each
      # rack and team, where hosts have such labels.
      # The words and figures of every finding's alert are looked up by these annotations, so that
      # a change in them is no new alert.
      - alert: BusgaugeSharedCause
        expr: count without (host, pci, card, kind, fault) (busgauge:finding_open{culprit!=""})
        labels:
          severity: warning
        annotations:
          summary: &summary |-
            {{- $blame := printf "cause=%q, culprit=%q" $labels.cause $labels.culprit -}}
            {{- $info := printf "busgauge_finding_info{%s, kind=%q, host=%q, pci=%q, fault=%q}" $blame $labels.kind $labels.host $labels.pci $labels.fault -}}
            {{- if $labels.culprit }}{{ $info = printf "busgauge_finding_info{%s, host=''} or on () busgauge_finding_info{%s}" $blame $blame }}{{ end -}}
            {{- with query $info }}{{ with first (sortByLabel "id" .) -}}
              {{ .Labels.what }}
              {{- with printf "100 - 100 * busgauge_finding_after_bytes_per_second{id=%q} / busgauge_finding_before_bytes_per_second" .Labels.id | query -}}
                {{ $loss := first . | value }} {{ if lt $loss 10.0 }}{{ printf "%.1f" $loss }}{{ else }}{{ printf "%.0f" $loss }}{{ end }}%
              {{- end -}}
            {{ end }}{{ else }}{{ or $labels.kind "A finding" }}{{ end }} on
            {{- if $labels.host }} {{ $labels.host }}{{ with $labels.pci }} {{ . }}{{ end }}{{ else -}}
              {{ $hosts := printf "group by (host) (busgauge_pooled_finding_host{%s} or busgauge:finding_open{%s, host!='', culprit!=''})" $blame $blame | query | sortByLabel "host" -}}
              {{ if gt (len $hosts) 1 }} {{ len $hosts }} hosts:{{ end }}
              {{- range $i, $host := $hosts }}{{ if lt $i 10 }}{{ if $i }},{{ end }} {{ $host.Labels.host }}{{ else if eq $i 10 }} and others{{ end }}{{ end -}}
            {{ end -}}
            {{ if or (ne $labels.cause "unknown") (match "drop|outlier" $labels.kind) }}; cause {{ $labels.cause }}{{ with $labels.culprit }} {{ . }}{{ end }}
            {{- else }}{{ with $labels.culprit }}; cause {{ . }}{{ end }}{{ end }}
          description: &description |-
            {{- $blame := printf "cause=%q, culprit=%q" $labels.cause $labels.culprit -}}
            {{- $info := printf "busgauge_finding_info{%s, kind=%q, host=%q, pci=%q, fault=%q}" $blame $labels.kind $labels.host $labels.pci $labels.fault -}}
            {{- if $labels.culprit }}{{ $info = printf "busgauge_finding_info{%s, host=''} or on () busgauge_finding_info{%s}" $blame $blame }}{{ end -}}
            {{- with query $info }}{{ with first (sortByLabel "id" .) }}{{ $id := .Labels.id -}}
              Since {{ range printf "max(60 * floor(busgauge_finding_onset_timestamp_seconds{id=%q} / 60))" $id | query }}{{ humanizeTimestamp .Value | reReplaceAll ":00 .0000" "" }}{{ end }}
              {{- range printf "max(busgauge_finding_after_bytes_per_second{id=%q}) / 1e9" $id | query }}, {{ printf "%.2f" .Value }} GB/s{{ end }}
              {{- range printf "max(busgauge_finding_before_bytes_per_second{id=%q}) / 1e9" $id | query }} instead of {{ printf "%.2f" .Value }}{{ end -}}
              . {{ .Labels.next_check }} {{ range query "busgauge:pages" }}{{ .Labels.url }}{{ end }}/finding?id={{ $id }}
            {{- end }}{{ else }}This finding has closed, or no collector answers. See 'busgauge findings --since 1d'.{{ end }}
          finding_url: &finding_url |-
            {{- $blame := printf "cause=%q, culprit=%q" $labels.cause $labels.culprit -}}
            {{- $info := printf "busgauge_finding_info{%s, kind=%q, host=%q, pci=%q, fault=%q}" $blame $labels.kind $labels.host $labels.pci $labels.fault -}}
            {{- if $labels.culprit }}{{ $info = printf "busgauge_finding_info{%s, host=''} or on () busgauge_finding_info{%s}" $blame $blame }}{{ end -}}
            {{- range query "busgauge:pages" }}{{ .Labels.url }}{{ end }}/
            {{- with query $info }}finding?id={{ first (sortByLabel "id" .) | label "id" }}{{ end }}
          runbook_url: '{{ range query "busgauge:pages" }}{{ .Labels.url }}{{ end }}/runbook#busgaugesharedcause'

      - alert: BusgaugeBandwidthLow
        expr: busgauge:finding_open{kind=~"drop|outlier", culprit=""}
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: *summary
          description: *description
          finding_url: *finding_url
          runbook_url: '{{ range query "busgauge:pages" }}{{ .Labels.url }}{{ end }}/runbook#busgaugebandwidthlow'

      - alert: BusgaugeLinkDegraded
        expr: busgauge:finding_open{kind="link_degraded", culprit=""}
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: *summary
          description: *description
          finding_url: *finding_url
          runbook_url: '{{ range query "busgauge:pages" }}{{ .Labels.url }}{{ end }}/runbook#busgaugelinkdegraded'

      - alert: BusgaugeLinkErrors
        expr: busgauge:finding_open{kind="link_errors"}
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: *summary
          description: *description
          finding_url: *finding_url
          runbook_url: '{{ range query "busgauge:pages" }}{{ .Labels.url }}{{ end }}/runbook#busgaugelinkerrors'

      - alert: BusgaugeCorruptData
        expr: busgauge:finding_open{kind="corrupt"}
        labels:
          severity: critical
        annotations:
          summary: *summary
          description: *description
          finding_url: *finding_url
          runbook_url: '{{ range query "busgauge:pages" }}{{ .Labels.url }}{{ end }}/runbook#busgaugecorruptdata'

      - alert: BusgaugePlacementChanged
        expr: busgauge:finding_open{kind="placement_changed"}
        for: 5m
        labels:
          severity: info
        annotations:
          summary: *summary
          description: *description
          finding_url: *finding_url
          runbook_url: '{{ range query "busgauge:pages" }}{{ .Labels.url }}{{ end }}/runbook#busgaugeplacementchanged'

      - alert: BusgaugeCardVanished
        expr: busgauge:finding_open{kind="vanished"}
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: *summary
          description: *description
          finding_url: *finding_url
          runbook_url: '{{ range query "busgauge:pages" }}{{ .Labels.url }}{{ end }}/runbook#busgaugecardvanished'

      - alert: BusgaugeCardFailing
        expr: busgauge:finding_open{kind="failing", culprit=""}
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: *summary
          description: *description
          finding_url: *finding_url
          runbook_url: '{{ range query "busgauge:pages" }}{{ .Labels.url }}{{ end }}/runbook#busgaugecardfailing'

      - alert: BusgaugeCardUnmeasured
        expr: busgauge:finding_open{kind="unmeasured"}
        for: 5m
        labels:
          severity: info
        annotations:
          summary: *summary
          description: *description
          finding_url: *finding_url
          runbook_url: '{{ range query "busgauge:pages" }}{{ .Labels.url }}{{ end }}/runbook#busgaugecardunmeasured'

      - alert: BusgaugeAgentSilent
        expr: busgauge:finding_open{kind="silent"}
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: *summary
          description: *description
          finding_url: *finding_url
          runbook_url: '{{ range query "busgauge:pages" }}{{ .Labels.url }}{{ end }}/runbook#busgaugeagentsilent'

      - alert: BusgaugeNameClash
        expr: busgauge:finding_open{kind="name_clash"}
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: *summary
          description: *description
          finding_url: *finding_url
          runbook_url: '{{ range query "busgauge:pages" }}{{ .Labels.url }}{{ end }}/runbook#busgaugenameclash'

      - alert: BusgaugeCertificateExpiring
        expr: min(busgauge_collector_certificate_expiry_timestamp_seconds) - time() < 21 * 86400
        labels:
          severity: warning
        annotations:
          summary: "A collector's certificate expires within three weeks"
          runbook_url: '{{ range query "busgauge:pages" }}{{ .Labels.url }}{{ end }}/runbook#busgaugecertificateexpiring'

      - alert: BusgaugeRunsDropped
        expr: max without (instance, job, shard, pod, namespace, service, endpoint, container) (increase(busgauge_agent_dropped_runs_total[1h])) > 0
        labels:
          severity: warning
        annotations:
          summary: "The agent on {{ $labels.host }} has had to drop runs"
          runbook_url: '{{ range query "busgauge:pages" }}{{ .Labels.url }}{{ end }}/runbook#busgaugerunsdropped'

      - alert: BusgaugeDatabaseFailing
        expr: min by (instance) (busgauge_collector_database_up) == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "The collector {{ $labels.instance }} cannot write to its database"
          runbook_url: '{{ range query "busgauge:pages" }}{{ .Labels.url }}{{ end }}/runbook#busgaugedatabasefailing'

      - alert: BusgaugeWebhookFailing
        expr: min(busgauge_collector_webhook_up) == 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "The chat is not being told of findings"
          runbook_url: '{{ range query "busgauge:pages" }}{{ .Labels.url }}{{ end }}/runbook#busgaugewebhookfailing'

      - alert: BusgaugeCollectorDown
        expr: absent(busgauge_collector_database_up)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "No busgauge collector answers"
          runbook_url: '{{ range query "busgauge:pages" }}{{ .Labels.url }}{{ end }}/runbook#busgaugecollectordown'
