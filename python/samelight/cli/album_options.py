"""The options that `fix` and `edit` share, and pass on to `Album`."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from samelight.cli import options
from samelight.linking.options import PAUSE_MINUTES
from samelight.photos.photo import MAX_MEGAPIXELS


def _album_options(
    preset: options.Preset = "default",
    keep_exposure: Annotated[
        bool, Option("--keep-exposure", help="Match colour, and leave each photo's brightness.")
    ] = False,
    group_by: Annotated[
        str | None, Option(metavar="folder|time", help="Compare photos only within these groups.")
    ] = None,
    pause_minutes: Annotated[
        float,
        Option(
            "--pause",
            metavar="MINUTES",
            help="With --group-by time, the pause that starts a group.",
        ),
    ] = PAUSE_MINUTES,
    no_brackets: Annotated[
        bool, Option("--no-brackets", help="Also even out what looks like an exposure bracket.")
    ] = False,
    same_light: Annotated[
        bool, Option("--same-light", help="Also correct photos that seem to be in other light.")
    ] = False,
    only_shared: Annotated[
        bool, Option("--only-shared", help="Correct a photo only through texture that it shares.")
    ] = False,
    all_pairs: Annotated[
        bool, Option("--all-pairs", help="Try every pair, not just the likely ones.")
    ] = False,
    masks: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Ignore the pixels where FOLDER/NAME.png is zero."),
    ] = None,
    exclude: options.Exclude = None,
    max_megapixels: options.MaxMegapixels = MAX_MEGAPIXELS,
    jobs: options.Jobs = None,
    no_cache: Annotated[
        bool, Option("--no-cache", help="Neither read nor write the cache.")
    ] = False,
) -> None:
    """Only its signature is used. A parameter has the name of `Album`'s, or that after `no_`."""


def with_album_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds them to a command, whose `**album_options` then holds them as keywords of `Album`."""

    @wraps(command)
    def run(*, no_brackets: bool, no_cache: bool, exclude: list[str] | None, **rest: Any) -> None:
        command(brackets=not no_brackets, cache=not no_cache, exclude=exclude or (), **rest)

    both = [*signature(command).parameters.values(), *signature(_album_options).parameters.values()]
    named = [each for each in both if each.kind is not Parameter.VAR_KEYWORD]
    vars(run)["__signature__"] = signature(command).replace(parameters=named)  # Typer reads this
    return run
