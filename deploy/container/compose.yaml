# A coordinator, a worker, Prometheus and Grafana on one machine. docs/kubernetes.md lists the variables.
name: swellgrid

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-swellgrid: &swellgrid
  <<: *confined
  image: swellgrid
  pull_policy: never
  read_only: true
  tmpfs: [/tmp]
  group_add: ["${SWELLGRID_GROUP:-10001}"]
  stop_grace_period: 30s

x-data: &data ${SWELLGRID_DATA:-data}:${SWELLGRID_DATA:-/data}

services:
  coordinator:
    <<: *swellgrid
    # The certificate names the host, and so holds for the worker as well as at the advertised address.
    hostname: coordinator
    command:
      - coordinator
      - --state=/var/lib/swellgrid
      - --listen=0.0.0.0:7370
      - --advertise=${SWELLGRID_HOST:-localhost}
      - --metrics-listen=0.0.0.0:7371
      - --data-root=${SWELLGRID_DATA:-/data}
    environment:
      SWELLGRID_ACCESS: /var/lib/swellgrid/admin.json
    ports: ["${SWELLGRID_BIND:-127.0.0.1}:7370:7370"]
    volumes: [state:/var/lib/swellgrid, *data]
    healthcheck:
      test: [CMD-SHELL, curl --fail --silent http://localhost:7371/readyz && test -f /var/lib/swellgrid/admin.json]
      interval: 5s
      start_period: 1m

  # Hands the worker its access file, so that it never sees the keys or the administrator's token.
  access:
    <<: *swellgrid
    restart: "no"
    network_mode: none
    entrypoint: [sh, -c]
    command:
      - >-
        sed 's/"address": "[^"]*"/"address": "coordinator:7370"/' /var/lib/swellgrid/worker.json
        >/etc/swellgrid/worker.json
    volumes: [state:/var/lib/swellgrid:ro, access:/etc/swellgrid]
    depends_on:
      coordinator: {condition: service_healthy}

  worker:
    <<: *swellgrid
    command: [worker, --access=/etc/swellgrid/worker.json, --scratch=/var/cache/swellgrid, --backend=cpu]
    environment:
      # A video's decoded frames are kept there, and /tmp is memory.
      TMPDIR: /var/cache/swellgrid
    volumes: [access:/etc/swellgrid:ro, scratch:/var/cache/swellgrid, *data]
    depends_on:
      access: {condition: service_completed_successfully}

  prometheus:
    <<: *confined
    image: prom/prometheus:v2.53.0
    ports: [127.0.0.1:9090:9090]
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../prometheus/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus

  # It has no account, and so no password: whoever is on this machine may look, and nobody may change anything.
  grafana:
    <<: *confined
    image: grafana/grafana:11.6.0
    environment:
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /var/lib/grafana/dashboards/swellgrid.json
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      PROMETHEUS_URL: http://prometheus:9090
    ports: [127.0.0.1:3000:3000]
    volumes:
      - ../grafana/provisioning:/etc/grafana/provisioning:ro
      - ../grafana/dashboards:/var/lib/grafana/dashboards:ro

volumes:
  access:
  data:
  prometheus:
  scratch:
  state:
