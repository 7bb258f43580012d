apiVersion: 1
providers:
  - name: swellgrid
    type: file
    options:
      path: /var/lib/grafana/dashboards
