# One server and two workers on one machine. docs/install.md says how to start them.
name: stet

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  tmpfs: ["/tmp:exec", "/home/stet:exec,uid=10001,gid=10001"]

x-worker: &worker
  <<: *confined
  build: {context: .., dockerfile: deploy/Dockerfile, target: stet-worker}
  depends_on: {server: {condition: service_healthy}}
  # Longer than a worker's drain.
  stop_grace_period: 11m

services:
  server:
    <<: *confined
    build: {context: .., dockerfile: deploy/Dockerfile, target: stet}
    # No TLS, since the port is open only to these containers and to this machine.
    command: [serve, "--listen=0.0.0.0:7838", --no-tls, "--metrics=0.0.0.0:9464", --log-format=json]
    ports: ["127.0.0.1:${STET_PORT:-7838}:7838"]
    volumes: ["server:/var/lib/stet"]
    networks: [edit, evidence]
    healthcheck:
      test: [CMD, curl, -fsS, "http://server:9464/ready"]
      interval: 5s
      start_period: 2m
    stop_grace_period: 1m

  edit:
    <<: *worker
    command: [worker, --queue=coder, --slots=2, --pass-env=ANTHROPIC_API_KEY, --pass-env=OPENAI_API_KEY]
    environment:
      STET_SERVER: http://server:7838
      STET_TOKEN: ${STET_EDIT_TOKEN:-}
      ANTHROPIC_API_KEY:
      OPENAI_API_KEY:
    volumes: ["edit:/var/lib/stet"]
    networks: [edit]

  evidence:
    <<: *worker
    command: [worker, --queue=ci, --slots=2]
    environment:
      STET_SERVER: http://server:7838
      STET_TOKEN: ${STET_EVIDENCE_TOKEN:-}
    volumes: ["evidence:/var/lib/stet"]
    networks: [evidence]

networks:
  edit:
  evidence: {internal: true}

volumes:
  server:
  edit:
  evidence:
