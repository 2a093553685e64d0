"""The parts that transforms are made of."""
