"""The steps that parsers are made of."""
