"""The steps that writers are made of."""
