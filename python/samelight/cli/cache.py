"""`samelight cache`."""

from contextlib import closing
from typing import Annotated

from typer import Option, echo

from samelight.cli.console import count_of
from samelight.errors import SamelightError
from samelight.linking.cache import Cache, Kind, cache_file, cache_files, clear_cache, size_limit


def cache(
    clear: Annotated[bool, Option("--clear", help="Delete everything in it.")] = False,
) -> None:
    """Show the cache of matched photos, or clear it."""
    try:
        if clear:
            clear_cache()
        with closing(Cache(enabled=bool(cache_files()))) as opened:
            counts = opened.counts()
        size, failure = sum(path.stat().st_size for path in cache_files()), opened.failure
    except OSError as error:
        failure = error.strerror or str(error)
    if failure:
        raise SamelightError(
            f"{cache_file()} cannot be {'deleted' if clear else 'read'} ({failure})."
        )
    photos = count_of(counts.get(Kind.PHOTO, 0), "photo")
    pairs = count_of(counts.get(Kind.PAIR, 0), "pair")
    echo(f"{cache_file()}: {photos} and {pairs}, {size / 1e6:,.1f} of {size_limit() / 1e6:,g} MB.")
