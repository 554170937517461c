"""Corrections and what they are made of. This imports only the core."""
