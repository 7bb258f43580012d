{{- $name := include "swellgrid.name" . }}
# Empty until the coordinator's pod fills it, so that no token or key is ever in the chart or in Helm's records.
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}-worker
  labels: {{- include "swellgrid.labels" . | nindent 4 }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-script
  labels: {{- include "swellgrid.labels" . | nindent 4 }}
data:
  publish_access.sh: | {{- .Files.Get "files/publish_access.sh" | nindent 4 }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  labels: {{- include "swellgrid.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  labels: {{- include "swellgrid.labels" . | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [secrets], resourceNames: [{{ $name }}-worker], verbs: [patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}
  labels: {{- include "swellgrid.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote .Release.Namespace }}}
