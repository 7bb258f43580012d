{{/* The Service's name, and the start of all others. */}}
{{- define "swellgrid.name" -}}
{{- if contains "swellgrid" .Release.Name }}{{ .Release.Name }}{{ else }}swellgrid-{{ .Release.Name | trunc 43 | trimSuffix "-" }}{{ end }}
{{- end }}

{{- define "swellgrid.selector" -}}
app.kubernetes.io/name: swellgrid
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "swellgrid.labels" -}}
{{ include "swellgrid.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* What every container has. */}}
{{- define "swellgrid.container" -}}
image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* What both pods have. It ends within securityContext, so that a pod can add to that. */}}
{{- define "swellgrid.pod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
terminationGracePeriodSeconds: 30
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
securityContext:
  runAsNonRoot: true
  runAsUser: {{ int64 .Values.user }}
  runAsGroup: {{ int64 .Values.user }}
  seccompProfile: {type: RuntimeDefault}
  supplementalGroups: [{{ range prepend .Values.data.otherGroups (include "swellgrid.group" .) }}{{ int64 . }}, {{ end }}]
{{- end }}

{{- define "swellgrid.group" -}}
{{- if .Values.data.claim }}
{{- required "data.claim needs data.group, the id of the group that owns the volume's top folder" .Values.data.group | int64 }}
{{- else }}
{{- int64 .Values.user }}
{{- end }}
{{- end }}

{{- define "swellgrid.probes" -}}
startupProbe:
  httpGet: {path: /healthz, port: metrics}
  periodSeconds: 2
  failureThreshold: 150
readinessProbe:
  httpGet: {path: /readyz, port: metrics}
  periodSeconds: 5
  timeoutSeconds: 5
livenessProbe:
  httpGet: {path: /healthz, port: metrics}
  timeoutSeconds: 10
  failureThreshold: 6
{{- end }}
