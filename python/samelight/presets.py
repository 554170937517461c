"""What each preset's name stands for."""

from dataclasses import dataclass, replace

from samelight.consistency.presets import DEFAULT, PAPER, SURVEY, SolveOptions
from samelight.errors import SamelightError
from samelight.linking.options import LinkOptions
from samelight.prediction.matchability import Matchability
from samelight.prediction.strategy import LinkStrategy


@dataclass(frozen=True)
class Preset:
    linking: LinkOptions
    solving: SolveOptions


def preset_named(name: str) -> Preset:
    by_texture = LinkOptions(only_shared=True, backdrops=False)
    match name:
        case "default":
            return Preset(LinkOptions(), DEFAULT)
        case "survey":
            return Preset(by_texture, SURVEY)
        case "paper":
            model, strategy = Matchability.shipped("paper"), LinkStrategy(thrifty=False)
            linking = replace(by_texture, matchability=model, strategy=strategy, closer_look=False)
            return Preset(linking, PAPER)
    raise SamelightError(f"preset must be default, survey or paper, not {name!r}.")
