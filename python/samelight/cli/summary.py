"""What a command says at its end, and its exit status."""

import warnings
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import typer

from samelight.cli.console import count_of, print_message
from samelight.errors import LeftAloneWarning, skipped_line
from samelight.output.outcomes import Reason
from samelight.output.result import Result
from samelight.output.saving import Saved

_NAMES_SHOWN = 10
_MAX_LINES_FOR_A_CAUSE = 3  # more photos that are skipped for it share a line


def save_quietly(result: Result, output: Path, **options: bool) -> Saved:
    """The summary says all that the warning would."""
    with warnings.catch_warnings(action="ignore", category=LeftAloneWarning):
        return result.save(output, **options)


def some_of(names: list[str], shown: int = _NAMES_SHOWN) -> str:
    more = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + more


def _grouped_problems(saved: Saved) -> list[str]:
    names_by_cause = defaultdict(list)
    for photo in saved.photos:
        if photo.outcome == "skipped" and photo.reason != Reason.LEFT_OUT:
            names_by_cause[photo.reason].append(photo.name)
    shared_lines: dict[str, str] = {}
    for cause, names in names_by_cause.items():
        if len(names) > _MAX_LINES_FOR_A_CAUSE:
            line = f"Skipped {count_of(len(names), 'photo')} (for each, {cause}): {some_of(names)}."
            shared_lines |= {skipped_line(name, cause): line for name in names}
    return list(dict.fromkeys(shared_lines.get(line, line) for line in saved.problems))


def summarise(result: Result, saved: Saved, output: Path, *, dry_run: bool = False) -> None:
    """Exits with status 1 if anything was skipped, and 2 if everything was."""
    if dry_run:
        for photo in saved.photos:
            if photo.output:
                print_message(
                    f"{photo.name}: {photo.outcome}, would be written to {output / photo.output}"
                )
    for note in saved.notes:
        print_message(note)
    if result.groups:
        used = [link for link in result.links if link.used]
        links = count_of(len(used), "link")
        print_message(
            f"{count_of(len(result.groups), 'group')} of photos that share content, with {links}:"
        )
        for names in result.groups[:_NAMES_SHOWN]:
            print_message(f"  {count_of(len(names), 'photo')}: {some_of(names, 3)}")
        if smaller := len(result.groups[_NAMES_SHOWN:]):
            print_message(f"  and {count_of(smaller, 'smaller group')}")
        before, after = (
            fmean(link.before for link in used),
            fmean(link.after for link in used),
        )
        print_message(
            f"Disagreement on shared content (CIEDE2000): {before:.1f} before, {after:.1f} after."
        )
    left_alone: dict[str, list[str]] = {}
    for photo in saved.photos:
        if photo.outcome == "reference" and photo.correction.stages:
            print_message(
                f"{photo.name} was edited{f', but {photo.reason}' if photo.reason else ''}."
            )
        elif photo.outcome == "reference":
            left_alone.setdefault(
                ", but ".join(filter(None, ["reference", photo.reason])), []
            ).append(photo.name)
        elif photo.outcome != "skipped" and photo.reason:
            left_alone.setdefault(photo.reason, []).append(photo.name)
    for reason, names in left_alone.items():
        print_message(f"Left alone ({reason}): {some_of(names)}.")
    if left_out := [photo.name for photo in saved.photos if photo.reason == Reason.LEFT_OUT]:
        print_message(f"Left out: {some_of(left_out)}.")
    for problem in _grouped_problems(saved):
        print_message(problem)
    written = sum(photo.output is not None for photo in saved.photos)
    print_message(
        f"{'Would write' if dry_run else 'Wrote'} {count_of(written, 'photo')} to {output}."
    )
    if saved.problems:
        raise typer.Exit(1 if written else 2)
