"""`samelight export` and `samelight apply`: the two uses of a saved result."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from samelight.cli import options
from samelight.cli.console import count_of, print_message, progress_bars
from samelight.cli.status import NOTHING_DONE, PARTLY_DONE
from samelight.cli.summary import summarise
from samelight.output import renditions
from samelight.output.saving import save
from samelight.photos.formats.encoding import Encoding
from samelight.photos.photo import MAX_MEGAPIXELS

_VISIBLE = 1.0  # CIEDE2000

ResultFile = Annotated[
    Path, Argument(metavar="RESULT", help="samelight-result.json, or its folder.")
]


def export(
    result: ResultFile,
    format: Annotated[
        str, Option(metavar="cube|pp3|xmp", help="3D tables, RawTherapee or Lightroom.")
    ],
    output: options.Output,
    photos: Annotated[
        list[Path] | None, Option(metavar="FOLDER", help="Where the originals are, if they moved.")
    ] = None,
    jobs: options.Jobs = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Write each photo's correction in a form that another program reads."""
    from samelight.export import export as export_result  # with SciPy, which loads slowly

    with progress_bars() as progress:
        report = export_result(
            result,
            format,
            output,
            photos=photos or (),
            overwrite=overwrite,
            jobs=jobs,
            progress=progress,
        )
    for name, error in report.errors.items():
        if error >= _VISIBLE:
            print_message(
                f"{name}: {format} cannot hold its whole correction. The error is {error:.1f} ΔE."
            )
    for line in report.notes + report.problems:
        print_message(line)
    worst = max(report.errors.values(), default=0)
    exported = count_of(len(report.errors), "photo")
    print_message(f"Exported {exported} to {output}. The largest mean error is {worst:.2f} ΔE.")
    if report.problems:
        raise Exit(PARTLY_DONE if report.errors else NOTHING_DONE)


def apply(
    result: ResultFile,
    photos: options.Photos,
    output: options.Output,
    no_check: Annotated[
        bool, Option("--no-check", help="Go by name, whatever the picture shows.")
    ] = False,
    format: options.Format = None,
    quality: options.Quality = None,
    exclude: options.Exclude = None,
    max_megapixels: options.MaxMegapixels = MAX_MEGAPIXELS,
    jobs: options.Jobs = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Put the corrections of a result on other renditions of the same photos."""
    Encoding.checked(format, quality)  # before the long work
    with progress_bars() as progress:
        applied = renditions.apply(
            result,
            photos,
            check=not no_check,
            exclude=exclude or (),
            max_megapixels=max_megapixels,
            jobs=jobs,
            progress=progress,
        )
        saved = save(
            applied, output, overwrite=overwrite, report=False, format=format, quality=quality
        )
    summarise(applied, saved, output)
