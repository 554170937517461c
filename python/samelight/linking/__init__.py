"""Which photos share content, and the colours that they show it in.

`reading.describe` reduces each photo to its features. `build.link` then asks each source of links
(`links.LinkSource`) what pairs of them share, and returns the match graph.
"""
