"""What a command says at its end, and its exit status."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import typer

from samelight.cli.console import count_of, print_message
from samelight.cli.status import NOTHING_DONE, PARTLY_DONE
from samelight.errors import MAX_LINES_FOR_A_NOTE, NAMES_SHOWN, skipped_line, some_of
from samelight.linking.links import INFERRED_KINDS
from samelight.output.checks import Check
from samelight.output.outcomes import Reason
from samelight.output.report import REPORT_NAME
from samelight.output.result import Result
from samelight.output.saving import Saved


def _grouped_problems(saved: Saved) -> list[str]:
    names_by_cause = defaultdict(list)
    for photo in saved.photos:
        if photo.outcome == "skipped" and photo.reason != Reason.LEFT_OUT:
            names_by_cause[photo.reason].append(photo.name)
    shared_lines: dict[str, str] = {}
    for cause, names in names_by_cause.items():
        if len(names) > MAX_LINES_FOR_A_NOTE:
            line = f"Skipped {count_of(len(names), 'photo')} (for each, {cause}): {some_of(names)}."
            shared_lines |= {skipped_line(name, cause): line for name in names}
    return list(dict.fromkeys(shared_lines.get(line, line) for line in saved.problems))


def summarise(result: Result, saved: Saved, output: Path, *, dry_run: bool = False) -> None:
    """Exits with status 1 if anything was skipped, and 2 if everything was."""
    written = [photo for photo in saved.photos if photo.output]
    for photo in written if dry_run else ():
        place = output / str(photo.output)
        print_message(f"{photo.name}: {photo.outcome}, would be written to {place}")
    lines = (
        _headline(result, saved, output, dry_run=dry_run),
        *_on_checks(result, saved, output / REPORT_NAME if saved.has_report else None),
        *_on_groups(result),
        *_on_uncorrected(saved),
        *_on_edits(result),
        *saved.notes,
        *_grouped_problems(saved),
    )
    for line in lines:
        print_message(line)
    if saved.problems:
        raise typer.Exit(PARTLY_DONE if written else NOTHING_DONE)


def _headline(result: Result, saved: Saved, output: Path, *, dry_run: bool) -> str:
    written = [index for index, photo in enumerate(saved.photos) if photo.output]
    changed = sum(map(result.is_changed, written))
    verb = "Would write" if dry_run else "Wrote"
    counts = f"{changed:,} changed and {len(written) - changed:,} unchanged"
    return f"{verb} {count_of(len(written), 'photo')} to {output}: {counts}."


def _on_checks(result: Result, saved: Saved, report: Path | None) -> Iterator[str]:
    checks = {
        photo.name: each
        for photo, each in zip(saved.photos, result.checks, strict=True)
        if photo.output and each
    }
    where = f" The report shows every photo: {report}" if report else ""
    yield f"{count_of(len(checks), 'photo') if checks else 'None'} to check.{where}"
    for check in Check:
        if names := [name for name, each in checks.items() if check in each]:
            yield f"  {check.capitalize()}: {some_of(names)}."


def _on_groups(result: Result) -> Iterator[str]:
    if not result.groups:
        return
    kinds = Counter(link.kind for link in result.links if link.used)
    groups, links = count_of(len(result.groups), "group"), count_of(kinds.total(), "link")
    inferred = [f"{kinds[kind]:,} by {kind}" for kind in INFERRED_KINDS if kinds[kind]]
    detail = f" ({', '.join(inferred)})" if inferred else ""
    yield f"{groups} of matching photos, with {links}{detail}:"
    for names, leaders in zip(result.groups[:NAMES_SHOWN], result.leaders, strict=False):
        yield f"  {count_of(len(names), 'photo')}: {some_of(names, 3)}"
        if leaders:
            yield f"    The look is set by {some_of(leaders)}."
    if smaller := len(result.groups[NAMES_SHOWN:]):
        yield f"  and {count_of(smaller, 'smaller group')}"


def _on_edits(result: Result) -> Iterator[str]:
    for edit in result.edits:
        partly = f" and {edit.partly_reached:,} more in part" if edit.partly_reached else ""
        yield (
            f"The edit of {edit.name} reached {count_of(edit.reached, 'photo')}{partly},"
            f" and did not reach {edit.not_reached:,}."
        )


def _on_uncorrected(saved: Saved) -> Iterator[str]:
    """The photos that were edited, delivered unchanged or left out."""
    unchanged = defaultdict(list)
    for photo in saved.photos:
        but = f", but {photo.reason}" if photo.reason else ""
        how = (
            "Converted, but not corrected"
            if photo.name in saved.converted
            else "Delivered unchanged"
        )
        if photo.outcome == "reference" and photo.correction.stages:
            yield f"{photo.name} was edited{but}."
        elif photo.outcome == "reference":
            unchanged[f"{how} (reference{but})"].append(photo.name)
        elif photo.outcome != "skipped" and photo.reason:
            unchanged[f"{how} ({photo.reason})"].append(photo.name)
    for heading, names in unchanged.items():
        yield f"{heading}: {some_of(names)}."
    if left_out := [photo.name for photo in saved.photos if photo.reason == Reason.LEFT_OUT]:
        yield f"Left out, and not delivered: {some_of(left_out)}."
