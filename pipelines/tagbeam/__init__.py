"""Beam pipelines and the command line around `hmmcore`.

Only `transforms`, `runner` and the jobs that are pipelines import Beam, which takes over a second.
"""
