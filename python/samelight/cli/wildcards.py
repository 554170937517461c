"""Expands the arguments that are paths, and no others, since Windows' shells expand nothing."""

import glob
import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path

from typer import Typer


def expand_paths_in(app: Typer) -> None:
    for command in app.registered_commands:
        command.callback = command.callback and _expanding(command.callback)
    for group in app.registered_groups:
        if group.typer_instance:
            expand_paths_in(group.typer_instance)


def _expanding(command: Callable[..., object]) -> Callable[..., object]:
    @wraps(command)
    def expanding(**arguments: object) -> object:
        return command(**{name: _expanded(value) for name, value in arguments.items()})

    return expanding


def _expanded(value: object) -> object:
    """`~` in any path, and wildcards where several are taken. What exists is meant as it is."""
    if isinstance(value, list) and all(isinstance(each, Path) for each in value):
        return [path for each in value for path in _matches(_from_home(each))]
    return _from_home(value) if isinstance(value, Path) else value


def _from_home(path: Path) -> Path:
    return path if os.path.lexists(path) else Path(os.path.expanduser(path))  # noqa: PTH111, which raises


def _matches(path: Path) -> list[Path]:
    """As in cmd.exe, only * and ? are wildcards."""
    if os.path.lexists(path):
        return [path]
    pattern = str(path).replace("[", "[[]")
    return sorted(map(Path, glob.glob(pattern, recursive=True))) or [path]  # noqa: PTH207
