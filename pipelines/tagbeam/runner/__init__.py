"""Running a pipeline, and hearing back from it."""
