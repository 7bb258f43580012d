# promtool test rules alerts_test.yml. Samples are a minute apart: `1x9` is ten times 1, and `0+2x9` counts up by 2.
rule_files:
  - alerts.yml

tests:
  - name: a coordinator that is gone or never answered is down, and one that restarts or a worker that left is not
    interval: 1m
    input_series:
      - series: up{job="swellgrid"}
        values: 0x30
      - series: swellgrid_state_writable{job="pod"}
        values: 1x9 stale
      - series: swellgrid_state_writable{job="restarts"}
        values: 1x9 stale _ _ 1x20
      - series: up{job="swellgrid-workers"}
        values: 1x9 0x20
    alert_rule_test:
      - eval_time: 4m
        alertname: SwellgridCoordinatorDown
        exp_alerts: []
      - eval_time: 12m
        alertname: SwellgridCoordinatorDown
        exp_alerts:
          - exp_labels: {job: swellgrid, severity: critical}
            exp_annotations: &CoordinatorDown
              summary: The coordinator does not answer.
              description: Read its log and start it again, which keeps the queue. If it is running, check --metrics-listen.
      - eval_time: 20m
        alertname: SwellgridCoordinatorDown
        exp_alerts:
          - exp_labels: {job: swellgrid, severity: critical}
            exp_annotations: *CoordinatorDown
          - exp_labels: {job: pod, severity: critical}
            exp_annotations: *CoordinatorDown

  - name: waiting jobs want a worker, unless one is connected or pending in Slurm
    interval: 1m
    input_series:
      - series: swellgrid_jobs{job="alone", state="waiting"}
        values: 4x30
      - series: swellgrid_workers{job="alone", state="idle"}
        values: 0x20 1x9
      - series: swellgrid_slurm_allocations{job="alone", state="pending"}
        values: 0x30
      - series: swellgrid_jobs{job="served", state="waiting"}
        values: 4x30
      - series: swellgrid_workers{job="served", state="idle"}
        values: 0x30
      - series: swellgrid_workers{job="served", state="busy"}
        values: 1x30
      - series: swellgrid_jobs{job="queued", state="waiting"}
        values: 4x30
      - series: swellgrid_slurm_allocations{job="queued", state="pending"}
        values: 1x30
      - series: swellgrid_jobs{job="empty", state="waiting"}
        values: 0x30
    alert_rule_test:
      - eval_time: 14m
        alertname: SwellgridJobsWaitWithNoWorker
        exp_alerts: []
      - eval_time: 16m
        alertname: SwellgridJobsWaitWithNoWorker
        exp_alerts:
          - exp_labels: {job: alone, state: waiting, severity: critical}
            exp_annotations: &JobsWaitWithNoWorker
              summary: Jobs are waiting, and no worker is connected.
              description: Start a worker. If Slurm starts them, `swellgrid status` says why it does not.
      - eval_time: 25m
        alertname: SwellgridJobsWaitWithNoWorker
        exp_alerts: []

  - name: a queue is stalled if nothing runs, and not if its jobs are too short to be seen running
    interval: 1m
    input_series:
      - series: swellgrid_jobs{job="stalled", state="waiting"}
        values: 1x130
      - series: swellgrid_jobs{job="stalled", state="running"}
        values: 0x130
      - series: swellgrid_jobs_finished_total{job="stalled", outcome="done"}
        values: 7x130
      - series: swellgrid_jobs{job="long", state="waiting"}
        values: 1x130
      - series: swellgrid_jobs{job="long", state="running"}
        values: 1x130
      - series: swellgrid_jobs{job="short", state="waiting"}
        values: 1x130
      - series: swellgrid_jobs{job="short", state="running"}
        values: 0x130
      - series: swellgrid_jobs_finished_total{job="short", outcome="done"}
        values: 0+1x130
    alert_rule_test:
      - eval_time: 119m
        alertname: SwellgridQueueStalled
        exp_alerts: []
      - eval_time: 121m
        alertname: SwellgridQueueStalled
        exp_alerts:
          - exp_labels: {job: stalled, state: waiting, severity: warning}
            exp_annotations: &QueueStalled
              summary: Jobs have waited for two hours, and none has run.
              description: "`swellgrid status` gives the reason, such as a job that fits no worker's memory or a full partition."

  - name: six failures count for half an hour, and two failures or a restart do not
    interval: 1m
    input_series:
      - series: swellgrid_jobs_finished_total{job="many", outcome="failed"}
        values: 0x39 6x40
      - series: swellgrid_jobs_finished_total{job="few", outcome="failed"}
        values: 90x39 0 2x40
      - series: swellgrid_jobs_finished_total{job="few", outcome="done"}
        values: 0+50x80
    alert_rule_test:
      - eval_time: 39m
        alertname: SwellgridJobsFailing
        exp_alerts: []
      - eval_time: 45m
        alertname: SwellgridJobsFailing
        exp_alerts:
          - exp_labels: {job: many, outcome: failed, severity: warning}
            exp_annotations: &JobsFailing
              summary: Five or more jobs failed in half an hour.
              description: "`swellgrid status ID` gives each cause. Mend it, then `swellgrid retry ID`."
      - eval_time: 75m
        alertname: SwellgridJobsFailing
        exp_alerts: []

  - name: three lost workers count for half an hour, and one does not
    interval: 1m
    input_series:
      - series: swellgrid_lease_expirations_total{job="many"}
        values: 0x39 1 2 3x40
      - series: swellgrid_lease_expirations_total{job="one"}
        values: 0x39 1x40
    alert_rule_test:
      - eval_time: 40m
        alertname: SwellgridLeasesExpiring
        exp_alerts: []
      - eval_time: 45m
        alertname: SwellgridLeasesExpiring
        exp_alerts:
          - exp_labels: {job: many, severity: warning}
            exp_annotations: &LeasesExpiring
              summary: Three or more workers died or fell silent in half an hour.
              description: The coordinator's log names them. Look there for a lack of memory or a broken network; on a slow one, raise --lease-seconds.
      - eval_time: 75m
        alertname: SwellgridLeasesExpiring
        exp_alerts: []

  - name: one fallback counts for an hour
    interval: 1m
    input_series:
      - series: swellgrid_cpu_fallbacks_total{job="lab"}
        values: 8x9 9x70
    alert_rule_test:
      - eval_time: 9m
        alertname: SwellgridCpuFallbacks
        exp_alerts: []
      - eval_time: 11m
        alertname: SwellgridCpuFallbacks
        exp_alerts:
          - exp_labels: {job: lab, severity: warning}
            exp_annotations: &CpuFallbacks
              summary: Jobs that could have used a GPU ran on the CPU.
              description: The worker's log gives the reason, such as an old driver. Start workers that have no GPU with --backend cpu.
      - eval_time: 75m
        alertname: SwellgridCpuFallbacks
        exp_alerts: []

  - name: a disk that is nearly full or fills fast counts, and one that is steady or has much room does not
    interval: 1m
    input_series:
      - series: swellgrid_state_disk_free_bytes{job="full"}
        values: 500x60
      - series: swellgrid_state_disk_size_bytes{job="full"}
        values: 10000x60
      - series: swellgrid_state_disk_free_bytes{job="fills"}
        values: 3900-10x60
      - series: swellgrid_state_disk_size_bytes{job="fills"}
        values: 10000x60
      - series: swellgrid_state_disk_free_bytes{job="steady"}
        values: 2000x60
      - series: swellgrid_state_disk_size_bytes{job="steady"}
        values: 10000x60
      - series: swellgrid_state_disk_free_bytes{job="roomy"}
        values: 9000-20x60
      - series: swellgrid_state_disk_size_bytes{job="roomy"}
        values: 10000x60
    alert_rule_test:
      - eval_time: 10m
        alertname: SwellgridStateDiskFilling
        exp_alerts: []
      - eval_time: 30m
        alertname: SwellgridStateDiskFilling
        exp_alerts:
          - exp_labels: {job: full, severity: warning}
            exp_annotations: &StateDiskFilling
              summary: The coordinator's state disk is nine tenths full, or will be full in 12 hours.
              description: Have users fetch their results, lower --keep-days or --max-upload, or enlarge the disk.
          - exp_labels: {job: fills, severity: warning}
            exp_annotations: *StateDiskFilling

  - name: a queue that cannot be written counts after two minutes
    interval: 1m
    input_series:
      - series: swellgrid_state_writable{job="lab"}
        values: 1x4 0x4 1x4
    alert_rule_test:
      - eval_time: 6m
        alertname: SwellgridStateNotWritable
        exp_alerts: []
      - eval_time: 8m
        alertname: SwellgridStateNotWritable
        exp_alerts:
          - exp_labels: {job: lab, severity: critical}
            exp_annotations: &StateNotWritable
              summary: The coordinator cannot write its queue, so all work waits.
              description: Make room on the disk that holds --state. Work then goes on by itself.
      - eval_time: 11m
        alertname: SwellgridStateNotWritable
        exp_alerts: []

  - name: a certificate counts from 14 days before its end until it is renewed
    interval: 1m
    input_series:
      - series: swellgrid_certificate_expiry_timestamp_seconds{job="lab"}
        values: 1210200x19 31536000x9  # 14 days and 10 minutes, then a year.
    alert_rule_test:
      - eval_time: 9m
        alertname: SwellgridCertificateExpiring
        exp_alerts: []
      - eval_time: 11m
        alertname: SwellgridCertificateExpiring
        exp_alerts:
          - exp_labels: {job: lab, severity: warning}
            exp_annotations: &CertificateExpiring
              summary: The coordinator's certificate has less than 14 days left.
              description: Replace the files of --tls-cert and --tls-key. If the coordinator makes its own, its log says why it could not.
      - eval_time: 21m
        alertname: SwellgridCertificateExpiring
        exp_alerts: []

  - name: a pause counts through the one try that follows it, and ends when workers start
    interval: 1m
    input_series:
      - series: swellgrid_slurm_paused{job="lab"}
        values: 0x4 1x9 0 1x9 0x10
    alert_rule_test:
      - eval_time: 4m
        alertname: SwellgridSlurmPaused
        exp_alerts: []
      - eval_time: 6m
        alertname: SwellgridSlurmPaused
        exp_alerts:
          - exp_labels: {job: lab, severity: critical}
            exp_annotations: &SlurmPaused
              summary: Allocations keep failing, so the coordinator has stopped asking Slurm for workers.
              description: "`swellgrid status` gives Slurm's message, and the workers' logs are in --slurm-dir."
      - eval_time: 15m
        alertname: SwellgridSlurmPaused
        exp_alerts:
          - exp_labels: {job: lab, severity: critical}
            exp_annotations: *SlurmPaused
      - eval_time: 33m
        alertname: SwellgridSlurmPaused
        exp_alerts: []
