"""What story generation does for the package below it: see `runs.hooks.Generating`."""

from django.urls import reverse

from runs.models import Test
from scoring.generation.models import Generation
from scoring.generation.splitting import split_stories, status_of


def asking_page(test: Test) -> str:
    if not Generation.objects.filter(test=test).exists():
        return ""
    return reverse("ask-for-stories", args=[test.study.slug, test.pk])


def answers_in(reply: str, status: str, count: int) -> list[tuple[str, str]]:
    split = split_stories(reply, count // 2)
    texts = [text for pair in split.pairs for text in pair][:count]
    texts += [""] * (count - len(texts))
    return [(text, status_of(text, status, split.last)) for text in texts]
