"""What a user asks of an album: edits, and the file that keeps them."""
