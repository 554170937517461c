"""What samelight raises and warns of. Each message names the cause and, if it can, the cure."""


class SamelightError(ValueError):
    """The request cannot be carried out as it stands."""


class PhotoError(SamelightError):
    """One file cannot be read, corrected or written. An album skips it and goes on."""


class NothingSharedError(SamelightError):
    """Two photos have no content in common to compare their colours on."""


class LeftAloneWarning(UserWarning):
    """Some photos were not corrected."""
