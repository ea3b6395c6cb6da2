services:
  default:
    image: python:3.12-slim
    command: tail -f /dev/null
    working_dir: /app
    init: true
    network_mode: none
    stop_grace_period: 1s
