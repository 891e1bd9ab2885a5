# Build it on the machine that is to run it: llama.cpp is chosen, or compiled, for that processor.
FROM python:3.12-bookworm AS build
WORKDIR /app
COPY . .
RUN UV_NO_CACHE=1 scripts/setup

FROM python:3.12-slim-bookworm
RUN apt-get update && apt-get install --yes --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 natmem \
    && install --directory --owner natmem --group natmem --mode 700 /data /backups /cache
COPY --from=build /app /app
ENV PATH=/app/.venv/bin:$PATH NATMEM_DATA_DIR=/data NATMEM_BACKUP_DIR=/backups NATMEM_CACHE_DIR=/cache
USER natmem
WORKDIR /home/natmem
VOLUME ["/data", "/backups", "/cache"]
EXPOSE 8000
# The first start downloads PostgreSQL and the models.
HEALTHCHECK --start-period=30m --timeout=20s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
CMD ["natmem", "serve", "--host", "0.0.0.0"]
