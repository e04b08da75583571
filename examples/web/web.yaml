# muster apply examples/web/web.yaml
name: web
command: [python3, server.py]
dir: .  # This file's folder
instances: 2
port: 8080  # The server reads PORT, which is another number where this one is taken.
check: /health
memory_mb: 128
env:
  GREETING: Hello
