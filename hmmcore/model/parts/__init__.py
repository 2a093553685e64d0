"""The parts of a model. Kernels trust their arrays, so each part checks its own as it is loaded."""
