# What `__init__.py` gives on first use, for type checkers and editors.

from samelight.album import Album as Album
from samelight.color.correction import Correction as Correction
from samelight.errors import ChoiceWarning as ChoiceWarning
from samelight.errors import LeftAloneWarning as LeftAloneWarning
from samelight.errors import NothingSharedError as NothingSharedError
from samelight.errors import PhotoError as PhotoError
from samelight.errors import SamelightError as SamelightError
from samelight.functions import harmonize as harmonize
from samelight.functions import transfer as transfer
from samelight.matching import Match as Match
from samelight.matching import Prepared as Prepared
from samelight.matching import match as match
from samelight.matching import prepare as prepare
from samelight.output.checks import Check as Check
from samelight.output.outcomes import Link as Link
from samelight.output.outcomes import PhotoResult as PhotoResult
from samelight.output.outcomes import Reason as Reason
from samelight.output.renditions import apply as apply
from samelight.output.result import Result as Result
from samelight.samples import sample_images as sample_images
from samelight.samples import write_samples as write_samples
