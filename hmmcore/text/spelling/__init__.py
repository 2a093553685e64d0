"""What a word is made of: its plain `forms`, and its `letters`, case and shape."""
