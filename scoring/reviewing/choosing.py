"""The values that `reviewing/levels.html` sends."""

import re

from django.http import QueryDict

from scoring.rating.queueing import Judgement

_FIELD = re.compile(r"value-([0-9]{1,4})-(.+)")


def chosen_values(sent: QueryDict) -> list[Judgement]:
    """One that is no number is left out, and so is reported as missing."""
    return [
        Judgement(answer=int(field[1]), criterion=field[2], value=int(str(value)))
        for name, value in sent.dict().items()
        if (field := _FIELD.fullmatch(name)) and re.fullmatch("-?[0-9]{1,6}", str(value))
    ]
