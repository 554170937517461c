"""From links to corrections: the energy of an album, and its minimum."""
