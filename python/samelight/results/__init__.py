"""What comes of an album: its result, saved as photos, a result file and a report."""
