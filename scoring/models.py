"""This package's models, each defined beside the code that works with it."""

from scoring.adjudication.models import Decision as Decision
from scoring.rating.models import Assignment as Assignment
from scoring.rating.models import Card as Card
from scoring.rating.models import Holding as Holding
from scoring.rating.models import ImportedRating as ImportedRating
from scoring.rating.models import Rater as Rater
from scoring.rating.models import Rating as Rating
from scoring.rating.models import Round as Round
from scoring.rating.models import Slot as Slot
from scoring.rating.models import Submission as Submission
from scoring.rating.models import Unblinding as Unblinding
from scoring.results.models import Exclusion as Exclusion
