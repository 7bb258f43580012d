image:
  # Where you pushed the image of deploy/container/Containerfile.
  repository: swellgrid
  # Default: the chart's release.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# The user id of both daemons, and so the owner of what they write.
user: 10001

# A disk that users and all pods share. Without one, users submit with --upload.
data:
  # An existing ReadWriteMany claim.
  claim: ""
  # Where users see it on their own machines.
  path: /data
  # Needed with a claim: the id of the group that owns its top folder. It becomes the coordinator's fsGroup, and some
  # storage drivers give every file to that group unless the top folder has it already, with mode 2770 or wider.
  group: null
  # More groups whose folders the daemons are to use.
  otherGroups: []

service:
  type: ClusterIP
  annotations: {}

coordinator:
  # The HOST[:PORT] by which users reach it, for their access files and the certificate. localhost suits
  # kubectl port-forward.
  advertise: localhost
  # More options, such as [--keep-days=7].
  options: []
  # The queue, the keys, and all uploads with their results. It must be a block device, not a network file system.
  state:
    size: 200Gi
    storageClass: ""
  resources:
    requests: {cpu: 1, memory: 2Gi}
    limits: {memory: 16Gi}
  nodeSelector: {}
  tolerations: []

workers:
  # Without autoscaling.
  replicas: 1
  # One GPU for each worker, or none.
  gpu: true
  gpuResource: nvidia.com/gpu
  runtimeClassName: ""
  options: []
  # A worker sizes itself by these limits.
  resources:
    requests: {cpu: 4, memory: 16Gi}
    limits: {cpu: 8, memory: 16Gi}
  nodeSelector: {}
  tolerations: []

# Needs KEDA, and a Prometheus that scrapes the coordinator as `monitoring` has it do.
autoscaling:
  enabled: false
  prometheus: http://prometheus-operated.monitoring.svc:9090
  minWorkers: 0
  maxWorkers: 8
  # Of those that wait or run. A worker holds one more than it has threads.
  jobsPerWorker: 9
  # How long the last worker stays once the queue is empty.
  idleSeconds: 300

# Needs the Prometheus Operator: a ServiceMonitor, the alert rules, and the dashboard for Grafana's sidecar.
monitoring:
  enabled: false
  # What your Prometheus selects by, such as {release: kube-prometheus-stack}.
  labels: {}
