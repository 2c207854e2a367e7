"""What story generation does for the package below it: see `runs.hooks.Generating`."""

from django.urls import reverse

from runs.models import Test
from scoring.generation.models import Generation


def asking_page(test: Test) -> str:
    if not Generation.objects.filter(test=test).exists():
        return ""
    return reverse("ask-for-stories", args=[test.study.slug, test.pk])
