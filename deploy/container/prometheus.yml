# For compose.yaml, which mounts the alert rules beside it.
global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [alerts.yml]
scrape_configs:
  - job_name: swellgrid
    static_configs:
      - targets: [coordinator:7371]
