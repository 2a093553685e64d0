# docker build --file deploy/Dockerfile --tag tagbeam-worker .
# The driver must run the same versions of Python, Beam and tagbeam as the image.
ARG BEAM_VERSION=2.79.0
FROM apache/beam_python3.14_sdk:${BEAM_VERSION}
ARG BEAM_VERSION

# A driver needs Java to start the job server of FlinkRunner or SparkRunner.
# hadolint ignore=DL3008
RUN apt-get update && apt-get install --yes --no-install-recommends default-jre-headless \
    && rm -r /var/lib/apt/lists/*

COPY pyproject.toml README.md LICENSE /tmp/source/
COPY hmmcore /tmp/source/hmmcore
COPY pipelines /tmp/source/pipelines
# hadolint ignore=DL3013
RUN pip install --no-cache-dir "apache-beam==${BEAM_VERSION}" "/tmp/source[aws,gcp]" \
    && rm -r /tmp/source

# The kernels are compiled into the install, for any CPU of this architecture. Every user reads them
# there, and only root can change them. If all your machines allow it, x86-64-v3 may be quicker.
ARG CPU=generic
ENV NUMBA_CPU_NAME=${CPU} NUMBA_CPU_FEATURES=""
COPY deploy/compile_kernels.py /opt/
RUN python /opt/compile_kernels.py

# Beam's entry point would otherwise make a virtual environment at each start.
ENV RUN_PYTHON_SDK_IN_DEFAULT_ENVIRONMENT=1
