"""The methods paragraph on how replies were split, since a correction changes what raters judge."""

from runs.models import Test
from scoring.generation.checking import reply_ids
from scoring.generation.models import Generation, SplitCheck
from tomlab.web.tags import counted


def split_sentences(test: Test) -> list[str]:
    generation = Generation.objects.filter(test=test).first()
    if not generation or not (replies := len(reply_ids(generation))):
        return []
    automatic: dict[int, list[str]] = {}
    final = {}
    for check in SplitCheck.objects.filter(sitting__run__test=test):
        automatic.setdefault(check.sitting_id, check.before)
        final[check.sitting_id] = check.after
    corrected = sum(final[sitting] != texts for sitting, texts in automatic.items())
    checked = (
        f"the split was checked by hand for {len(final):,} and corrected for {corrected:,}"
        if final
        else "nobody checked the split"
    )
    return [f"Fixed rules cut the stories out of {counted(replies, 'reply,replies')}; {checked}."]
