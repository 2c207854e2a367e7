"""This package's models, each defined beside the code that works with it."""

from scoring.adjudication.models import Decision as Decision
from scoring.adjudication.models import Post as Post
from scoring.adjudication.models import Referral as Referral
from scoring.agreement.models import Threshold as Threshold
from scoring.assist.machines.models import *  # noqa: F403
from scoring.assist.models import *  # noqa: F403
from scoring.blinding.models import Guess as Guess
from scoring.calibration.models import Calibration as Calibration
from scoring.calibration.models import PracticeCard as PracticeCard
from scoring.calibration.models import PracticeRating as PracticeRating
from scoring.calibration.models import Trainee as Trainee
from scoring.generation.models import *  # noqa: F403
from scoring.rating.models import Assignment as Assignment
from scoring.rating.models import Card as Card
from scoring.rating.models import Holding as Holding
from scoring.rating.models import ImportedRating as ImportedRating
from scoring.rating.models import Rater as Rater
from scoring.rating.models import Rating as Rating
from scoring.rating.models import Round as Round
from scoring.rating.models import Sighting as Sighting
from scoring.rating.models import Slot as Slot
from scoring.rating.models import Submission as Submission
from scoring.rating.models import Unblinding as Unblinding
from scoring.results.models import Exclusion as Exclusion
from scoring.results.models import FrozenSitting as FrozenSitting
from scoring.results.models import FrozenTest as FrozenTest
from scoring.results.models import Instrument as Instrument
from scoring.results.models import OwnNorm as OwnNorm
from scoring.results.models import Printout as Printout
from scoring.results.models import SavedComparison as SavedComparison
from scoring.results.models import Snapshot as Snapshot
