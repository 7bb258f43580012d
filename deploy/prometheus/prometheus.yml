# A whole configuration for a Prometheus beside the coordinator. For one that you have, take the two entries.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  # The coordinator's metrics hold the totals of all workers, also of those that live too briefly to be scraped.
  - job_name: swellgrid
    static_configs:
      - targets: ["localhost:7371"]
