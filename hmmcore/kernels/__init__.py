"""How kernels are compiled, and the hashes, arrays and vocabularies that they all use."""
