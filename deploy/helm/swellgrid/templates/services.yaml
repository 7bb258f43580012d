{{- $name := include "swellgrid.name" . }}
{{- if and (ne .Values.service.type "ClusterIP") (eq .Values.coordinator.advertise "localhost") }}
{{- fail "service.type opens the coordinator to other machines, so coordinator.advertise must be the name that they dial" }}
{{- end }}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "swellgrid.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "swellgrid.selector" . | nindent 4 }}
    app.kubernetes.io/component: coordinator
  ports:
    - {name: grpc, port: 7370, targetPort: grpc}
---
# Apart, since metrics ask for no token and so must stay within the cluster.
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-metrics
  labels: {{- include "swellgrid.labels" . | nindent 4 }}
    app.kubernetes.io/component: metrics
spec:
  selector: {{- include "swellgrid.selector" . | nindent 4 }}
    app.kubernetes.io/component: coordinator
  ports:
    - {name: metrics, port: 7371, targetPort: metrics}
