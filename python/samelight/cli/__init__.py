"""The `samelight` command. Whatever is slow to import is imported under `main`'s guard."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from samelight.cli.status import INTERRUPTED, NOTHING_DONE
from samelight.errors import (
    TRACEBACK_VARIABLE,
    Interrupted,
    SamelightError,
    unforeseen,
    wants_traceback,
)

_RESUMABLE = "Every file written is whole, and the same command finishes the job."
_ALL_OR_NOTHING = "Its output is written whole or not at all. The same command starts again."
_AFTER_INTERRUPT = {
    "cache": "",
    "edit": "The editor has stopped. Its page says so if any change is not saved.",
    "match": _ALL_OR_NOTHING,
    "matchability": _ALL_OR_NOTHING,
    "constancy train": _ALL_OR_NOTHING,
}


def main() -> None:
    try:
        with _ending_at_once_on_ctrl_c():
            from samelight.cli.app import run
        run()
    except Interrupted as stop:
        _end_interrupted(str(stop))
    except (KeyboardInterrupt, SystemExit) as stop:
        if getattr(stop, "code", INTERRUPTED) != INTERRUPTED:
            raise
        commands = (" ".join(sys.argv[1:end]) for end in (2, 3))
        own_words = (_AFTER_INTERRUPT[each] for each in commands if each in _AFTER_INTERRUPT)
        _end_interrupted(next(own_words, _RESUMABLE))
    except Exception as error:
        if wants_traceback() and not isinstance(error, SamelightError):
            raise
        from samelight.cli.console import print_message

        print_message(_message_for(error))
        sys.exit(NOTHING_DONE)


def _message_for(error: Exception) -> str:
    if isinstance(error, SamelightError):
        return str(error)
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename} cannot be used ({error.strerror})."
    return f"samelight stopped: {unforeseen(error)}. {TRACEBACK_VARIABLE}=1 shows where."


@contextmanager
def _ending_at_once_on_ctrl_c() -> Iterator[None]:
    """An import may swallow `KeyboardInterrupt`, or turn it into another error."""
    is_default = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if not is_default or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, lambda *_: _end_interrupted("Nothing was done."))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _end_interrupted(state: str) -> NoReturn:
    try:
        print(f"Interrupted. {state}".strip(), file=sys.stderr, flush=True)
    finally:
        os._exit(INTERRUPTED)  # Python would wait for threads in the middle of a large photo
