"""`samelight matchability train`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from samelight.cli import options
from samelight.cli.console import count_of, print_message, progress_bars
from samelight.cli.single_output import SingleOutput
from samelight.cli.status import PARTLY_DONE
from samelight.errors import SamelightError, skipped_line
from samelight.linking.build import labelled_pairs
from samelight.linking.reading import describe
from samelight.photos.collect import collect
from samelight.photos.photo import MAX_MEGAPIXELS
from samelight.prediction.matchability import Matchability, fit_matchability
from samelight.presets import preset_named
from samelight.workers import Workers

app = Typer(
    help="The classifier that predicts which pairs are worth matching.", no_args_is_help=True
)


@app.command()
def train(
    albums: Annotated[
        list[Path], Argument(metavar="ALBUM...", help="Folders of up to a few hundred photos.")
    ],
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="A .json file.")],
    preset: options.Preset = "default",
    exclude: options.Exclude = None,
    max_megapixels: options.MaxMegapixels = MAX_MEGAPIXELS,
    jobs: options.Jobs = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Match all pairs within each album, and learn from that, for `fix --matchability`."""
    kind = preset_named(preset).linking.matchability.descriptors
    collections = [
        collect(album, exclude=exclude or (), max_megapixels=max_megapixels) for album in albums
    ]
    originals = [path for each in collections for path in each.originals]
    file = SingleOutput(output, originals, overwrite=overwrite, opens=Matchability.load)
    examples, problems = [], []
    with progress_bars() as progress:
        workers = Workers(jobs, progress)
        for album, collection in zip(albums, collections, strict=True):
            described = describe(collection.photos, workers)
            skipped = [
                skipped_line(collection.names[i], why) for i, why in described.errors.items()
            ]
            if len(collection.photos) - len(skipped) < 2:
                lack = f"{album} has no two photos to compare."
                raise SamelightError(" ".join([lack, *skipped[:1]]))
            problems += collection.problems + skipped
            examples.append(labelled_pairs(described, kind, workers))
    file.write(fit_matchability(kind, examples).encode())
    pairs, links = (sum(total(matched) for _, matched in examples) for total in (len, sum))
    print_message(
        f"Learnt from {count_of(pairs, 'pair')}, of which {links:,} matched. Wrote {output}."
    )
    for line in problems:
        print_message(line)
    if problems:
        raise Exit(PARTLY_DONE)
