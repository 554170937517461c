"""Learned colour constancy (Moerland and Jurie): known objects correct a photo's light."""

from samelight.constancy.correcting import correct
from samelight.constancy.model import FlowModel
from samelight.constancy.training import train

__all__ = ["FlowModel", "correct", "train"]
