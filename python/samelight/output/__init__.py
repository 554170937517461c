"""What comes of an album: its result, and the folder that it is delivered in."""
