"""Compiled kernels on disk. A fault of the cache costs a compilation and nothing else.

numba's own cache watches only a kernel's own file, fails with its folder, and unpickles whatever
it finds there.
"""
