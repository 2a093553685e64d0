"""Which files go into a night's candidate."""
