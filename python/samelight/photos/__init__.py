"""Finding, reading and writing photos."""
