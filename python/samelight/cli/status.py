"""The exit status of a command that did not do all that it was asked."""

PARTLY_DONE, NOTHING_DONE, INTERRUPTED = 1, 2, 130
