"""The bytes around the pixels, where libvips would lose some of them. No pixels are read here.

Every parser takes any bytes, and either succeeds or raises `PhotoError`.
"""
