"""`samelight constancy train` and `samelight constancy fix`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from samelight import constancy
from samelight.cli import options
from samelight.cli.console import count_of, print_message, progress_bars
from samelight.cli.single_output import SingleOutput
from samelight.cli.summary import summarise
from samelight.output.saving import save
from samelight.photos.collect import collect
from samelight.photos.formats.encoding import Encoding
from samelight.photos.photo import MAX_MEGAPIXELS

app = Typer(help="Correct a photo's light from a few known objects.", no_args_is_help=True)

References = Annotated[
    list[Path] | None,
    Option("--reference", metavar="FILE", help="Known objects under the wanted light. Repeatable."),
]


@app.command()
def train(
    scenes: Annotated[
        list[Path],
        Argument(metavar="SCENE...", help="Folders of aligned photos under different lights."),
    ],
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="An .npz file.")],
    references: References = None,
    components: Annotated[
        int | None, Option(metavar="N", help="Eigenflows.  [default: up to 12]")
    ] = None,
    max_megapixels: options.MaxMegapixels = MAX_MEGAPIXELS,
    jobs: options.Jobs = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Learn how light changes colours. Files that are given on their own make one scene."""
    originals = collect([*scenes, *(references or ())]).originals
    file = SingleOutput(output, originals, overwrite=overwrite, opens=constancy.FlowModel.load)
    loose = [path for path in scenes if not path.is_dir()]
    groups = [[path] for path in scenes if path.is_dir()] + ([loose] if loose else [])
    model = constancy.train(
        groups,
        components=components,
        references=references or None,
        max_megapixels=max_megapixels,
        jobs=jobs,
    )
    file.write(model.encode())
    print_message(f"Learnt {count_of(model.eigenflows.shape[-1], 'eigenflow')}. Wrote {output}.")


@app.command()
def fix(
    photos: options.Photos,
    output: options.Output,
    references: References = None,
    model: Annotated[
        str,
        Option(
            "--model",
            metavar="MODEL",
            help="A trained model, eigenflow, gray-world, diagonal or affine.",
        ),
    ] = "eigenflow",
    correspondences: Annotated[
        str, Option(metavar="auto|dense|sift", help="How shared regions are found.")
    ] = "auto",
    strength: Annotated[float, Option(metavar="0..1", help="How far to go.")] = 1.0,
    exclude: options.Exclude = None,
    max_megapixels: options.MaxMegapixels = MAX_MEGAPIXELS,
    jobs: options.Jobs = None,
    format: options.Format = None,
    quality: options.Quality = None,
    no_report: options.NoReport = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Give photos the light of the references."""
    Encoding.checked(format, quality)  # before the long work
    with progress_bars() as progress:
        result = constancy.correct(
            photos,
            references or None,
            model=model,
            correspondences=correspondences,
            strength=strength,
            exclude=exclude or (),
            max_megapixels=max_megapixels,
            jobs=jobs,
            progress=progress,
        )
        saved = save(
            result,
            output,
            overwrite=overwrite,
            report=not no_report,
            format=format,
            quality=quality,
        )
    summarise(result, saved, output)
