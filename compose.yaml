services:
  natmem:
    build: .
    # PostgreSQL's keeper outlives the process that starts it, and something must collect it.
    init: true
    restart: unless-stopped
    stop_grace_period: 1m
    ports:
      - "8000:8000"
    # Any other variable of docs/configuration.md can go in this file too.
    env_file: .env
    environment:
      NATMEM_URL: ${NATMEM_URL:?Put the address that members open in .env, such as NATMEM_URL=http://192.168.1.20:8000}
    volumes:
      - data:/data
      - backups:/backups
      - cache:/cache

volumes:
  data:
  backups:
  cache:
