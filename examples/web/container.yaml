# docker build --tag muster-web examples/web
# muster apply examples/web/container.yaml
name: web
image: muster-web
command: [python3, server.py]
instances: 2
port: 8080
check: /health
memory_mb: 128
env:
  GREETING: Hello
