"""What samelight raises and warns of. Each message names the cause and, if it can, the cure."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

Value = TypeVar("Value")

TRACEBACK_VARIABLE = "SAMELIGHT_TRACEBACK"
MAX_LINES_FOR_A_NOTE = 3  # more photos of which it is true share a line
NAMES_SHOWN = 10


class SamelightError(ValueError):
    """The request cannot be carried out as it stands.

    Examples
    --------
    >>> import samelight as sl
    >>> sl.Album(sl.sample_images(), preset="vivid")
    Traceback (most recent call last):
    samelight.errors.SamelightError: ...vivid...
    """


class PhotoError(SamelightError):
    """One file cannot be read, corrected or written. An album skips it and goes on.

    Examples
    --------
    >>> import samelight as sl
    >>> from pathlib import Path
    >>> _ = Path("broken.jpg").write_text("no photo")
    >>> sl.Album("broken.jpg").photos[0].thumbnail()
    Traceback (most recent call last):
    samelight.errors.PhotoError: ...
    """


class NothingSharedError(SamelightError):
    """Two photos have no content in common to compare their colours on.

    Examples
    --------
    >>> import samelight as sl
    >>> sl.transfer(sl.sample_images("china")[1], sl.sample_images("flower")[1])
    Traceback (most recent call last):
    samelight.errors.NothingSharedError: The source and the reference share no content...
    """


class Interrupted(BaseException):
    """Ctrl-C ended a command, which has its own words for what is left undone."""


class LeftAloneWarning(UserWarning):
    """Some photos were not corrected.

    Examples
    --------
    >>> import samelight as sl
    >>> import warnings
    >>> with warnings.catch_warnings(action="error", category=sl.LeftAloneWarning):
    ...     sl.harmonize([sl.sample_images("china")[1], sl.sample_images("flower")[1]])
    Traceback (most recent call last):
    samelight.errors.LeftAloneWarning: Image 0 is unchanged...
    """


class ChoiceWarning(UserWarning):
    """A stored choice had no effect, or it is in doubt which photo it is about.

    Examples
    --------
    >>> import samelight as sl
    >>> import json, warnings
    >>> with open("edits.json", "w") as file:
    ...     json.dump({"format_version": 1, "photos": [{"name": "gone.jpg", "pinned": True}]}, file)
    >>> with warnings.catch_warnings(action="error", category=sl.ChoiceWarning):
    ...     sl.Album(sl.write_samples("photos")).load_edits("edits.json")
    Traceback (most recent call last):
    samelight.errors.ChoiceWarning: ...gone.jpg...
    """


def skipped_line(name: str, cause: object) -> str:
    return f"{name}: {cause}. Skipped."


def some_of(names: Sequence[str], shown: int = NAMES_SHOWN) -> str:
    more = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + more


def lines_about(names: Sequence[str], note: str) -> list[str]:
    """A line for each photo of which the note is true or, for many, one line."""
    if len(names) <= MAX_LINES_FOR_A_NOTE:
        return [f"{name}: {note}." for name in names]
    return [f"For each of {some_of(names)}: {note}."]


def wants_traceback() -> bool:
    return os.environ.get(TRACEBACK_VARIABLE, "") not in ("", "0")


def unforeseen(error: Exception) -> str:
    """In one line, an error for which samelight has no words of its own."""
    if isinstance(error, MemoryError):
        return "there is not enough memory"
    detail = " ".join(str(error).split()).rstrip(".")
    return (
        f"an unforeseen error occurred ({': '.join(filter(None, [type(error).__name__, detail]))})"
    )


@contextmanager
def os_errors_as(failure: str, kind: type[SamelightError] = SamelightError) -> Iterator[None]:
    """Gives an `OSError` as `failure`, such as "x cannot be read", with the system's cause."""
    try:
        yield
    except OSError as error:
        stop = "" if kind is PhotoError else "."  # a photo's error goes inside a sentence
        raise kind(f"{failure} ({error.strerror}){stop}") from error


@contextmanager
def as_photo_error(cause: str, *kinds: type[Exception]) -> Iterator[None]:
    """Gives a library's errors of these kinds as a `PhotoError`, in samelight's own words."""
    try:
        yield
    except kinds as error:
        raise PhotoError(cause) from error


@contextmanager
def needing_photo(failure: str) -> Iterator[None]:
    """For a photo that the job cannot do without: its error ends the job, after `failure`."""
    try:
        yield
    except PhotoError as error:
        raise SamelightError(f"{failure}: {error}.") from error


@contextmanager
def one_photo() -> Iterator[None]:
    """Turns any unforeseen error into a `PhotoError`, so that it costs only the photo in hand."""
    try:
        yield
    except SamelightError:
        raise
    except Exception as error:
        if wants_traceback():
            raise
        raise PhotoError(unforeseen(error)) from error


@contextmanager
def skipping(name: str, problems: list[str]) -> Iterator[None]:
    """If the work on one file fails, that is added to `problems`, and the job goes on."""
    try:
        with one_photo():
            yield
    except PhotoError as error:
        problems.append(skipped_line(name, error))


def or_error(work: Callable[..., Value], *arguments: Any) -> Value | PhotoError:
    """What `work` on one photo returns, or the error that it raises."""
    try:
        with one_photo():
            return work(*arguments)
    except PhotoError as error:
        return PhotoError(*error.args)  # without its traceback, which holds the whole file
