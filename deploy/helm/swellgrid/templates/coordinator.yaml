{{- $name := include "swellgrid.name" . }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ $name }}-state
  labels: {{- include "swellgrid.labels" . | nindent 4 }}
  annotations:
    # It outlives helm uninstall, as it holds results that were never fetched.
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.coordinator.state.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ quote .Values.coordinator.state.size }}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- include "swellgrid.labels" . | nindent 4 }}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "swellgrid.selector" . | nindent 6 }}
      app.kubernetes.io/component: coordinator
  template:
    metadata:
      labels: {{- include "swellgrid.labels" . | nindent 8 }}
        app.kubernetes.io/component: coordinator
      annotations:
        kubectl.kubernetes.io/default-container: coordinator
    spec:
      # The certificate names the host, and so the Service that workers dial.
      hostname: {{ $name }}
      serviceAccountName: {{ $name }}
      nodeSelector: {{ toJson .Values.coordinator.nodeSelector }}
      tolerations: {{ toJson .Values.coordinator.tolerations }}
      {{- include "swellgrid.pod" . | nindent 6 }}
        fsGroup: {{ include "swellgrid.group" . }}
        fsGroupChangePolicy: OnRootMismatch
      containers:
        - name: coordinator
          {{- include "swellgrid.container" . | nindent 10 }}
          args:
            - coordinator
            # A folder of its own, which is private whatever the mode of the volume.
            - --state=/var/lib/swellgrid/state
            - --listen=0.0.0.0:7370
            - --metrics-listen=0.0.0.0:7371
            - {{ print "--advertise=" .Values.coordinator.advertise | quote }}
            {{- if .Values.data.claim }}
            - {{ print "--data-root=" .Values.data.path | quote }}
            {{- end }}
            {{- range .Values.coordinator.options }}
            - {{ quote . }}
            {{- end }}
          env:
            - {name: SWELLGRID_ACCESS, value: /var/lib/swellgrid/state/admin.json}
          ports:
            - {name: grpc, containerPort: 7370}
            - {name: metrics, containerPort: 7371}
          {{- include "swellgrid.probes" . | nindent 10 }}
          resources: {{ toJson .Values.coordinator.resources }}
          volumeMounts:
            - {name: state, mountPath: /var/lib/swellgrid}
            - {name: tmp, mountPath: /tmp}
            {{- if .Values.data.claim }}
            - {name: data, mountPath: {{ quote .Values.data.path }}}
            {{- end }}
        - name: publish-access
          {{- include "swellgrid.container" . | nindent 10 }}
          command: [bash, /etc/swellgrid/publish_access.sh]
          args:
            - /var/lib/swellgrid/state/worker.json
            - {{ $name }}:7370
            - https://kubernetes.default.svc/api/v1/namespaces/{{ .Release.Namespace }}/secrets/{{ $name }}-worker
          resources:
            requests: {cpu: 10m, memory: 16Mi}
            limits: {memory: 64Mi}
          volumeMounts:
            - {name: state, mountPath: /var/lib/swellgrid, readOnly: true}
            - {name: script, mountPath: /etc/swellgrid, readOnly: true}
            # Only here, and not where users' files are decoded.
            - {name: account, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
      volumes:
        - {name: state, persistentVolumeClaim: {claimName: {{ $name }}-state}}
        - {name: tmp, emptyDir: {}}
        - {name: script, configMap: {name: {{ $name }}-script}}
        - name: account
          projected:
            sources:
              - serviceAccountToken: {path: token}
              - configMap: {name: kube-root-ca.crt}
        {{- with .Values.data.claim }}
        - {name: data, persistentVolumeClaim: {claimName: {{ quote . }}}}
        {{- end }}
