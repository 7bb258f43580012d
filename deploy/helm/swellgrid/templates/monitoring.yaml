{{- if .Values.monitoring.enabled }}
{{- $name := include "swellgrid.name" . }}
{{- $labels := merge (dict) .Values.monitoring.labels (include "swellgrid.labels" . | fromYaml) }}
# The coordinator alone, as it carries the workers' totals.
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "swellgrid.selector" . | nindent 6 }}
      app.kubernetes.io/component: metrics
  endpoints:
    - {port: metrics, interval: 15s}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  labels: {{- toYaml $labels | nindent 4 }}
spec: {{- .Files.Get "files/alerts.yml" | nindent 2 }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboard
  labels: {{- toYaml $labels | nindent 4 }}
    grafana_dashboard: "1"
data:
  swellgrid.json: | {{- .Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
