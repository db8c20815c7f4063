# Any image with Python 3.11 or later, and its venv module, will do.
ARG BASE=python:3.12-slim

FROM ${BASE} AS build
# Extras to install, with spaces between: korean, cluster.
ARG EXTRAS=""
ENV UV_PROJECT_ENVIRONMENT=/opt/wordwell UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /source
# The dependencies come first, so that a change to the source keeps their layer.
# Behind a proxy with its own certificate authority, pass its bundle: --secret id=ca,src=FILE
COPY pyproject.toml uv.lock ./
RUN --mount=type=secret,id=ca \
    if [ -s /run/secrets/ca ]; then export SSL_CERT_FILE=/run/secrets/ca PIP_CERT=/run/secrets/ca; fi \
    && python3 -m venv /opt/uv \
    && /opt/uv/bin/pip install --quiet --no-cache-dir --disable-pip-version-check uv \
    && /opt/uv/bin/uv sync --locked --no-dev --no-install-project $(for e in $EXTRAS; do echo "--extra=$e"; done)
COPY . .
RUN --mount=type=secret,id=ca \
    if [ -s /run/secrets/ca ]; then export SSL_CERT_FILE=/run/secrets/ca; fi \
    && /opt/uv/bin/uv sync --locked --no-dev --no-editable --inexact \
    && chmod -R a+rX /opt/wordwell

FROM ${BASE}
COPY --from=build /opt/wordwell /opt/wordwell
# A new volume takes the mode of its mount point, so any user id can train into it.
RUN install -d -m 0777 -o 10001 -g 10001 /models
# Nothing but /tmp needs to be writable. Who can reach 0.0.0.0 is decided where the port is published.
ENV PATH=/opt/wordwell/bin:$PATH HOME=/tmp NUMBA_CACHE_DIR=/tmp/numba WORDWELL_HOST=0.0.0.0
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["python", "-c", "import http.client, os; \
c = http.client.HTTPConnection('127.0.0.1', int(os.environ.get('WORDWELL_HTTP_PORT', 8000))); \
c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["wordwell"]
CMD ["serve"]
