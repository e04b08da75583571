# A cluster in containers. docs/operating.md has the rest.
#
#   docker compose up --wait
#   docker compose run --rm muster nodes
#   docker compose run --rm muster dashboard
#
# Each part mounts only its own volume, which holds its credentials and its store.
name: muster

x-confined: &confined
  user: "10001:10001"
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-image: &image
  <<: *confined
  image: muster-cluster:local
  pull_policy: never

x-part: &part
  <<: *image
  restart: unless-stopped
  depends_on:
    init:
      condition: service_completed_successfully
    nats:
      condition: service_started

x-health: &health
  interval: 15s
  timeout: 10s
  retries: 3
  start_period: 2m

services:
  # Makes the credentials on the first start, and keeps them from then on.
  init:
    <<: *image
    pull_policy: build
    build:
      context: .
      dockerfile: deploy/Dockerfile
      args:
        PYTHON_IMAGE: ${PYTHON_IMAGE:-python:3.13-slim}
    command:
      - init
      - --data=/data
      - --node-id=compose
      - --listen=0.0.0.0
      - --port=${MUSTER_PORT:-4222}
      - --advertise=${MUSTER_ADVERTISE:-localhost}
      - --nats-host=nats
      - --monitor-port=8223
    network_mode: none
    volumes:
      - host:/data/host
      - contexts:/data/contexts
      - nats:/data/nats
      - nodes:/data/nodes
      - objects:/data/objects
      - jobs:/data/jobs
      - planner:/data/planner
      - lrp:/data/lrp
      - dashboard:/data/dashboard
      - agent:/data/agent

  nats:
    <<: *confined
    # The alpine variant, because the health check needs wget.
    image: ${NATS_IMAGE:-nats:2.14-alpine}
    command: [--config, /data/nats/nats.conf]
    restart: unless-stopped
    depends_on:
      init:
        condition: service_completed_successfully
    ports: ["${MUSTER_LISTEN:-127.0.0.1}:${MUSTER_PORT:-4222}:${MUSTER_PORT:-4222}"]
    volumes: ["nats:/data/nats:ro"]
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8223/healthz"]

  nodes:
    <<: *part
    command: [serve, nodes, --data, /data]
    # The registry also writes NATS's accounts.
    volumes: ["nodes:/data/nodes", "nats:/data/nats"]
    healthcheck:
      <<: *health
      test: [CMD, muster, health, nodes, --data, /data]

  objects:
    <<: *part
    command: [serve, objects, --data, /data]
    volumes: ["objects:/data/objects"]
    healthcheck:
      <<: *health
      test: [CMD, muster, health, objects, --data, /data]

  jobs:
    <<: *part
    command: [serve, jobs, --data, /data]
    volumes: ["jobs:/data/jobs"]
    healthcheck:
      <<: *health
      test: [CMD, muster, health, jobs, --data, /data]

  planner:
    <<: *part
    command: [serve, planner, --data, /data]
    volumes: ["planner:/data/planner"]
    healthcheck:
      <<: *health
      test: [CMD, muster, health, planner, --data, /data]

  lrp:
    <<: *part
    command: [serve, lrp, --data, /data]
    volumes: ["lrp:/data/lrp"]
    healthcheck:
      <<: *health
      test: [CMD, muster, health, lrp, --data, /data]

  dashboard:
    <<: *part
    command: [serve, dashboard, --data, /data, --http-listen=0.0.0.0, --http-port=8222]
    # It speaks no TLS, so it stays on loopback whatever MUSTER_LISTEN says.
    ports: ["127.0.0.1:${MUSTER_HTTP_PORT:-8222}:8222"]
    volumes: ["dashboard:/data/dashboard"]
    healthcheck:
      <<: *health
      test: [CMD, python3, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8222')"]

  # Runs the admin's work, inside this container.
  agent:
    <<: *part
    command: [agent, --data, /data, --local, --work-dir, /work/.muster]
    init: true
    tmpfs: ["/tmp:exec"]
    # Work cannot outlive the container, so the agent ends it and reports that.
    stop_signal: SIGUSR1
    volumes: ["agent:/data/agent", "work:/work"]
    healthcheck:
      <<: *health
      test: [CMD, muster, health, agent, --data, /data]

  # The `muster` command, as the admin. Only `docker compose run` starts it.
  muster:
    <<: *image
    profiles: [cli]
    network_mode: host
    environment:
      MUSTER_CONTEXT: /data/contexts/admin.json
      MUSTER_DASHBOARD: http://127.0.0.1:${MUSTER_HTTP_PORT:-8222}
    volumes: ["contexts:/data/contexts", "work:/work"]

volumes:
  host:
  contexts:
  nats:
  nodes:
  objects:
  jobs:
  planner:
  lrp:
  dashboard:
  agent:
  work:
