from runs.models import Response
from scoring.models import ImportedRating, Rater


def score_from_file(test, score_of):
    scorer, _ = Rater.objects.get_or_create(study=test.study, kind="imported", label="coder")
    ImportedRating.objects.bulk_create(
        ImportedRating(response=r, rater=scorer, criterion="score", value=score_of(r.text))
        for r in Response.objects.filter(sitting__run__test=test)
    )
    return test
