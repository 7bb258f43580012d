{{- if .Values.autoscaling.enabled }}
{{- $name := include "swellgrid.name" . }}
{{- if not .Values.monitoring.enabled }}
{{- fail "autoscaling reads the queue's length from Prometheus, so it needs monitoring.enabled" }}
{{- end }}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {{ $name }}
  labels: {{- include "swellgrid.labels" . | nindent 4 }}
spec:
  scaleTargetRef: {name: {{ $name }}-worker}
  minReplicaCount: {{ .Values.autoscaling.minWorkers }}
  maxReplicaCount: {{ .Values.autoscaling.maxWorkers }}
  pollingInterval: 15
  cooldownPeriod: {{ .Values.autoscaling.idleSeconds }}
  triggers:
    - type: prometheus
      metadata:
        serverAddress: {{ quote .Values.autoscaling.prometheus }}
        # Running jobs count too, or busy workers would be scaled away.
        query: sum(swellgrid_jobs{namespace="{{ .Release.Namespace }}", service="{{ $name }}-metrics"})
        threshold: {{ quote .Values.autoscaling.jobsPerWorker }}
        # No answer is an error, which leaves the workers as they are, and not an empty queue.
        ignoreNullValues: "false"
{{- end }}
