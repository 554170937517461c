"""Which pairs of photos are worth matching."""
