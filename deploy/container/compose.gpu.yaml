# Gives the worker a GPU: docker compose -f compose.yaml -f compose.gpu.yaml up -d
services:
  worker:
    command: [worker, --access=/etc/swellgrid/worker.json, --scratch=/var/cache/swellgrid]
    environment:
      CUDA_CACHE_PATH: /var/cache/swellgrid/cuda
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]
