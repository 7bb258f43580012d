{{- $name := include "swellgrid.name" . }}
{{- $resources := deepCopy (.Values.workers.resources | default dict) }}
{{- $tolerations := .Values.workers.tolerations }}
{{- if .Values.workers.gpu }}
{{- $resources = merge $resources (dict "limits" (dict .Values.workers.gpuResource 1)) }}
{{- $tolerations = append $tolerations (dict "key" .Values.workers.gpuResource "operator" "Exists" "effect" "NoSchedule") }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}-worker
  labels: {{- include "swellgrid.labels" . | nindent 4 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.workers.replicas }}
  {{- end }}
  # Workers of the last release are turned away, and the new ones need their GPUs.
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "swellgrid.selector" . | nindent 6 }}
      app.kubernetes.io/component: worker
  template:
    metadata:
      labels: {{- include "swellgrid.labels" . | nindent 8 }}
        app.kubernetes.io/component: worker
    spec:
      {{- with .Values.workers.runtimeClassName }}
      runtimeClassName: {{ quote . }}
      {{- end }}
      nodeSelector: {{ toJson .Values.workers.nodeSelector }}
      tolerations: {{ toJson $tolerations }}
      {{- include "swellgrid.pod" . | nindent 6 }}
      containers:
        - name: worker
          {{- include "swellgrid.container" . | nindent 10 }}
          args:
            - worker
            - --access=/etc/swellgrid/worker.json
            - --metrics-listen=0.0.0.0:7372
            - --backend={{ ternary "auto" "cpu" .Values.workers.gpu }}
            {{- range .Values.workers.options }}
            - {{ quote . }}
            {{- end }}
          env:
            - {name: CUDA_CACHE_PATH, value: /tmp/cuda}
          ports:
            - {name: metrics, containerPort: 7372}
          {{- include "swellgrid.probes" . | nindent 10 }}
          resources: {{ toJson $resources }}
          volumeMounts:
            - {name: access, mountPath: /etc/swellgrid, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            {{- if .Values.data.claim }}
            - {name: data, mountPath: {{ quote .Values.data.path }}}
            {{- end }}
      volumes:
        # Naming the key makes the pod wait until it is there.
        - {name: access, secret: {secretName: {{ $name }}-worker, items: [{key: worker.json, path: worker.json}]}}
        - {name: tmp, emptyDir: {}}
        {{- with .Values.data.claim }}
        - {name: data, persistentVolumeClaim: {claimName: {{ quote . }}}}
        {{- end }}
