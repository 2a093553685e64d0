"""Beam's pool of Python workers, a process each. Its own command listens on every interface."""

import sys

from apache_beam.runners.worker.worker_pool_main import BeamFnExternalWorkerPoolServicer

_, server = BeamFnExternalWorkerPoolServicer.start(use_process=True, port=int(sys.argv[1]))
server.wait_for_termination()
