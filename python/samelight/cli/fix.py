"""`samelight fix`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from samelight.album import Album
from samelight.cli import options
from samelight.cli.cluster import cluster_at
from samelight.cli.console import progress_bars
from samelight.cli.summary import save_quietly, summarise
from samelight.graph.scenes import PAUSE_MINUTES
from samelight.photos.collection import MAX_MEGAPIXELS


def fix(
    photos: options.Photos,
    output: options.Output,
    reference: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Keep this photo as it is; the others follow. Repeatable."),
    ] = None,
    strength: Annotated[float, Option(metavar="0..1", help="How far to go.")] = 1.0,
    group_by: options.GroupBy = None,
    pause: options.Pause = PAUSE_MINUTES,
    sequence: Annotated[
        bool, Option("--sequence", help="Frames in order: remove flicker, keep slow changes.")
    ] = False,
    all_pairs: options.AllPairs = False,
    matchability: Annotated[
        Path | None, Option(metavar="MODEL", help="From `samelight matchability train`.")
    ] = None,
    preset: options.Preset = "default",
    solver: Annotated[
        str, Option(metavar="goldfarb-idnani|osqp", help="Both give the same curves.")
    ] = "goldfarb-idnani",
    masks: options.Masks = None,
    exclude: options.Exclude = None,
    max_megapixels: options.MaxMegapixels = MAX_MEGAPIXELS,
    jobs: options.Jobs = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    no_cache: options.NoCache = False,
    overwrite: options.Overwrite = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Say what would be done; write nothing.")
    ] = False,
) -> None:
    """Make the colours of photos consistent, and write corrected copies."""
    with cluster_at(scheduler) as executor, progress_bars() as progress:
        album = Album(
            photos,
            masks=masks,
            exclude=exclude or (),
            group_by=group_by,
            pause_minutes=pause,
            sequence=sequence,
            all_pairs=all_pairs,
            matchability=matchability,
            preset=preset,
            solver=solver,
            max_megapixels=max_megapixels,
            cache=not no_cache,
            executor=executor,
            jobs=jobs,
            progress=progress,
        )
        for name in reference or ():
            album.pin(name)
        album.check_output(output)
        result = album.solve(strength=strength)
        saved = save_quietly(result, output, overwrite=overwrite, dry_run=dry_run)
    summarise(result, saved, output, dry_run=dry_run)
