"""Libraries that only some jobs need."""

from importlib import import_module
from typing import Any

from samelight.errors import PhotoError


def import_extra(module: str, extra: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise PhotoError(f'to {purpose}, run: pip install "samelight[{extra}]"') from error
