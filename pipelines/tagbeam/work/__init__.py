"""What a worker does with or without Beam, which nothing here imports."""
