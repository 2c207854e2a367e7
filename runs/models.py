"""This package's models, each defined beside the code that works with it."""

from runs.definitions.models import Manual as Manual
from runs.definitions.models import Question as Question
from runs.definitions.models import Story as Story
from runs.definitions.models import StoryText as StoryText
from runs.definitions.models import Test as Test
from runs.definitions.models import Wording as Wording
from runs.llm.models import Call as Call
from runs.llm.models import Collection as Collection
from runs.llm.models import Connection as Connection
from runs.llm.models import Grid as Grid
from runs.llm.models import Trial as Trial
from runs.portal.models import Consent as Consent
from runs.portal.models import Entry as Entry
from runs.portal.models import PanelIds as PanelIds
from runs.portal.models import Participant as Participant
from runs.portal.models import PersonalLink as PersonalLink
from runs.portal.models import Portal as Portal
from runs.portal.models import Visit as Visit
from runs.responses import Response as Response
from runs.responses import Run as Run
from runs.responses import Sitting as Sitting
from runs.responses import Source as Source
from runs.uploads.models import Arrival as Arrival
from runs.uploads.models import DraftTables as DraftTables
from runs.uploads.models import ImportedTotal as ImportedTotal
from runs.uploads.models import Upload as Upload
