# The camera wall, at http://127.0.0.1:8080/. docs/install.md has the commands.
name: masktrack

services:
  serve:
    image: masktrack:cpu
    build:
      dockerfile: Containerfile
      target: cpu
    # A published port reaches the container from outside its loopback, and there serve does not start without a token.
    command: [masktrack, serve, --listen=0.0.0.0:8080]
    environment:
      MASKTRACK_TOKEN: ${MASKTRACK_TOKEN:?put one in .env, such as what openssl rand -hex 16 prints}
      HF_TOKEN:
      HF_ENDPOINT:
    ports:
      # For other machines, drop the address and add --hosts, --tls-cert and --tls-key to the command.
      - 127.0.0.1:8080:8080
    hostname: masktrack # the worker's name, which would otherwise change with each new container
    volumes:
      - data:/data # cameras, their passwords and objects, and the models
    healthcheck:
      # With --tls-cert, make this https and add --insecure.
      test: [CMD, curl, --fail, --silent, --noproxy, "*", "http://127.0.0.1:8080/healthz"]
      interval: 30s
      timeout: 10s
      start_period: 30s
    restart: unless-stopped
    stop_grace_period: 30s
    init: true
    user: "10001"
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
