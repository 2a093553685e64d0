"""Text in memory: batches, spellings, tag sets and the results of tagging."""
