# Grafana reads PROMETHEUS_URL from its environment, such as http://localhost:9090.
apiVersion: 1
datasources:
  - name: Prometheus
    uid: prometheus
    type: prometheus
    access: proxy
    url: $PROMETHEUS_URL
    jsonData:
      timeInterval: 15s  # Prometheus's scrape_interval.
