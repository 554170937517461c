"""`samelight matchability train`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from samelight.cli import options
from samelight.cli.console import count_of, print_message, progress_bars
from samelight.cli.single_output import SingleOutput
from samelight.linking.build import labelled_pairs
from samelight.photos.collect import collect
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
    jobs: options.Jobs = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Match all pairs within each album, and learn from that, for `fix --matchability`."""
    kind = preset_named(preset).linking.matchability.descriptors
    collections = [collect(album, exclude=exclude or ()) for album in albums]
    originals = [path for each in collections for path in each.originals]
    file = SingleOutput(output, originals, overwrite=overwrite, opens=Matchability.load)
    with progress_bars() as progress:
        examples = [
            labelled_pairs(each.photos, kind, Workers(jobs, progress)) for each in collections
        ]
    file.write(fit_matchability(kind, examples).encode())
    pairs, links = (sum(total(matched) for _, matched in examples) for total in (len, sum))
    print_message(
        f"Learnt from {count_of(pairs, 'pair')}, of which {links:,} matched. Wrote {output}."
    )
