"""Undo and redo, on choices that other pages change too."""

from dataclasses import dataclass
from typing import Any

from samelight.editor.subjects import Subject, Values
from samelight.edits.choices import Choices


@dataclass(frozen=True)
class Snapshot:
    values: Values
    state: Any

    @classmethod
    def of(cls, subject: Subject, choices: Choices) -> "Snapshot":
        return cls(subject.read(choices), subject.state(choices))


@dataclass(frozen=True)
class Step:
    """What one gesture did to its subject."""

    subject: Subject
    before: Snapshot
    after: Snapshot

    def then(self, later: "Step") -> "Step":
        """Both as one. What another page did between them is no part of it."""
        if later.before.state == self.after.state:
            return Step(self.subject, self.before, later.after)
        own = {name: self.before.values[name] for name in self._intact(later.before.values)}
        before = Snapshot({**later.before.values, **own}, None)
        return Step(self.subject, before, Snapshot(later.after.values, None))

    def undone(self, choices: Choices) -> Choices:
        """Puts back what it changed, but for values that have been changed again since."""
        if self.subject.state(choices) == self.after.state:
            return self.subject.restore(choices, self.before.state)
        intact = self._intact(self.subject.read(choices))
        return self.subject.write(choices, {name: self.before.values[name] for name in intact})

    def _intact(self, now: Values) -> list[str]:
        """The values that it changed, and that still are as it left them."""
        before, after = self.before.values, self.after.values
        return [name for name in now if before[name] != after[name] == now[name]]
