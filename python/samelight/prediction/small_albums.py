"""Which pairs of a small album to try: all that could matter, the most alike first.

A pair is passed over only if both its photos have their links, and are joined already.
"""

from samelight.prediction.tries import Tries

FEW_PAIRS = 15  # those of six photos. Under this, choosing saves nothing
_LEAST_LINKS = 3  # with which one false link is outvoted. A photo with fewer tries every other
# Beyond those, a photo goes on until it has overlap enough, or one of these is reached.
_AMPLE_LINKS = 12
_MAX_FAILURES = 4  # later partners are less alike still, and would give weak links at best
_PER_ROUND = 2  # tries of each photo


def link_small_album(tries: Tries) -> None:
    """`tries` are scored by how alike their photos look."""
    chosen = tries.best(tries.is_untried, _LEAST_LINKS)
    while chosen.any():
        tries.make(chosen)
        links = tries.links_of_photo()
        could_gain = (
            tries.lacks_overlap()
            & (links < _AMPLE_LINKS)
            & (tries.made_by_photo() - links < _MAX_FAILURES)
        )
        chosen = tries.best(tries.is_untried & (could_gain | (links < _LEAST_LINKS)), _PER_ROUND)
    # A burst satisfies its own frames, so they look beyond it: for other groups, and for far
    # parts of their own.
    while (chosen := tries.best(tries.would_bridge(), _PER_ROUND)).any():
        tries.make(chosen)
    if (chosen := tries.best(tries.would_add(1), 1)).any():
        tries.make(chosen)
