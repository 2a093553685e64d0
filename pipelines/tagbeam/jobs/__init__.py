"""What the commands do, a job a file."""
