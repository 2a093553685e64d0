"""Files, pipes and byte ranges as chunks of whole records."""
