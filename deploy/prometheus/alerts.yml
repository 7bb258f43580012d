# Each description says what to do. `promtool test rules alerts_test.yml` tests these.
groups:
  - name: swellgrid
    rules:
      # Whatever its scrape job is called, and also where a target that is gone has no `up`, as on Kubernetes.
      - alert: SwellgridCoordinatorDown
        expr: |
          max by (job) (up{job="swellgrid"} or max_over_time(swellgrid_state_writable[1d]))
            unless on (job) swellgrid_state_writable
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The coordinator does not answer.
          description: Read its log and start it again, which keeps the queue. If it is running, check --metrics-listen.

      # A wait in Slurm's queue is no fault. SwellgridQueueStalled tells of one that lasts.
      - alert: SwellgridJobsWaitWithNoWorker
        expr: |
          swellgrid_jobs{state="waiting"} > 0
            unless on (job, instance) swellgrid_workers > 0
            unless on (job, instance) swellgrid_slurm_allocations{state="pending"} > 0
        for: 15m
        labels:
          severity: critical
        annotations:
          summary: Jobs are waiting, and no worker is connected.
          description: Start a worker. If Slurm starts them, `swellgrid status` says why it does not.

      - alert: SwellgridQueueStalled
        expr: |
          swellgrid_jobs{state="waiting"} > 0
            unless on (job, instance) swellgrid_jobs{state="running"} > 0
            unless on (job, instance) sum by (job, instance) (increase(swellgrid_jobs_finished_total{outcome="done"}[10m])) > 0
        for: 2h
        labels:
          severity: warning
        annotations:
          summary: Jobs have waited for two hours, and none has run.
          description: "`swellgrid status` gives the reason, such as a job that fits no worker's memory or a full partition."

      - alert: SwellgridJobsFailing
        expr: increase(swellgrid_jobs_finished_total{outcome="failed"}[30m]) >= 5
        labels:
          severity: warning
        annotations:
          summary: Five or more jobs failed in half an hour.
          description: "`swellgrid status ID` gives each cause. Mend it, then `swellgrid retry ID`."

      - alert: SwellgridLeasesExpiring
        expr: increase(swellgrid_lease_expirations_total[30m]) >= 3
        labels:
          severity: warning
        annotations:
          summary: Three or more workers died or fell silent in half an hour.
          description: The coordinator's log names them. Look there for a lack of memory or a broken network; on a slow one, raise --lease-seconds.

      - alert: SwellgridCpuFallbacks
        expr: increase(swellgrid_cpu_fallbacks_total[1h]) > 0
        labels:
          severity: warning
        annotations:
          summary: Jobs that could have used a GPU ran on the CPU.
          description: The worker's log gives the reason, such as an old driver. Start workers that have no GPU with --backend cpu.

      - alert: SwellgridStateDiskFilling
        expr: |
          swellgrid_state_disk_free_bytes / swellgrid_state_disk_size_bytes < 0.1
            or (
              swellgrid_state_disk_free_bytes / swellgrid_state_disk_size_bytes < 0.4
                and predict_linear(swellgrid_state_disk_free_bytes[3h], 12 * 3600) < 0
            )
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The coordinator's state disk is nine tenths full, or will be full in 12 hours.
          description: Have users fetch their results, lower --keep-days or --max-upload, or enlarge the disk.

      - alert: SwellgridStateNotWritable
        expr: swellgrid_state_writable == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: The coordinator cannot write its queue, so all work waits.
          description: Make room on the disk that holds --state. Work then goes on by itself.

      # The coordinator renews a certificate of its own making when 30 days are left.
      - alert: SwellgridCertificateExpiring
        expr: swellgrid_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        labels:
          severity: warning
        annotations:
          summary: The coordinator's certificate has less than 14 days left.
          description: Replace the files of --tls-cert and --tls-key. If the coordinator makes its own, its log says why it could not.

      # Between two pauses the coordinator tries once, which must not end the alert.
      - alert: SwellgridSlurmPaused
        expr: max_over_time(swellgrid_slurm_paused[5m]) == 1
        labels:
          severity: critical
        annotations:
          summary: Allocations keep failing, so the coordinator has stopped asking Slurm for workers.
          description: "`swellgrid status` gives Slurm's message, and the workers' logs are in --slurm-dir."
