"""Makes the colours of a photo collection consistent."""

from importlib import import_module

# Each name loads when first used, so that a worker that needs only a kernel starts quickly, and
# the command is ready for Ctrl-C before NumPy loads. `__init__.pyi` lists the same names.
_NAMES_BY_MODULE = {
    "album": "Album",
    "color.correction": "Correction",
    "errors": "ChoiceWarning LeftAloneWarning NothingSharedError PhotoError SamelightError",
    "functions": "harmonize transfer",
    "matching": "Match Prepared match prepare",
    "output.checks": "Check",
    "output.outcomes": "Link PhotoResult Reason",
    "output.renditions": "apply",
    "output.result": "Result",
    "samples": "sample_images write_samples",
}
_MODULE_OF = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}
__all__ = sorted(_MODULE_OF)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'samelight' has no attribute {name!r}")
    return getattr(import_module(f"samelight.{_MODULE_OF[name]}"), name)
