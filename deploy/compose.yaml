# Flink with Beam's job server and two workers. Checked with `docker compose config`, never run.
# See docs/cluster.md.
name: tagbeam

x-flink: &flink
  image: flink:1.20
  environment:
    FLINK_PROPERTIES: |
      jobmanager.rpc.address: jobmanager
      taskmanager.numberOfTaskSlots: 1
      parallelism.default: 2
  volumes:
    - artifacts:/artifacts

x-worker: &worker
  image: tagbeam-worker
  build: {context: .., dockerfile: deploy/Dockerfile}
  command: [--worker_pool]
  volumes:
    # At the same path as on the driver, so that both mean the same files.
    - ${TAGBEAM_DATA:?name the folder of your data}:${TAGBEAM_DATA}

services:
  jobmanager:
    <<: *flink
    command: [jobmanager]
    ports: ["127.0.0.1:8081:8081"]
  taskmanager-1: &taskmanager
    <<: *flink
    command: [taskmanager]
    depends_on: [jobmanager]
  taskmanager-2: *taskmanager
  # A TaskManager and its Python workers find each other on localhost.
  worker-1:
    <<: *worker
    network_mode: service:taskmanager-1
  worker-2:
    <<: *worker
    network_mode: service:taskmanager-2
  job-server:
    image: apache/beam_flink1.20_job_server:2.79.0
    command: [--flink-master=jobmanager:8081, --artifacts-dir=/artifacts]
    ports: ["127.0.0.1:8098:8098", "127.0.0.1:8099:8099"]
    volumes:
      - artifacts:/artifacts
    depends_on: [jobmanager]

volumes:
  artifacts:
