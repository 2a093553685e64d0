# docker build --file deploy/Dockerfile --tag tagbeam-worker .
# The driver must run the same versions of Python, Beam and tagbeam as the image.
ARG BEAM_VERSION=2.79.0
FROM apache/beam_python3.11_sdk:${BEAM_VERSION}
ARG BEAM_VERSION

COPY pyproject.toml README.md LICENSE /tmp/source/
COPY hmmcore /tmp/source/hmmcore
COPY pipelines /tmp/source/pipelines
# hadolint ignore=DL3013
RUN pip install --no-cache-dir "apache-beam==${BEAM_VERSION}" "/tmp/source[aws,gcp]" \
    && rm -r /tmp/source

# The demo compiles the kernels for the builder's CPU, into the install. Every user reads them
# there, and only root can change them.
RUN tagbeam demo

# Beam's entry point would otherwise make a virtual environment at each start.
ENV RUN_PYTHON_SDK_IN_DEFAULT_ENVIRONMENT=1
