"""What one pass gathers from a corpus. It adds up in any order."""
