"""Which rows belong to a study. Found by following foreign keys, so no model is listed here."""

from functools import cache

from django.db.models import Model, QuerySet

from tomlab.keeping.cells import fields_of
from tomlab.keeping.versions import kept_models
from tomlab.labs.models import Study


@cache
def _paths() -> dict[type[Model], tuple[str, ...]]:
    """Each model's shortest way to its study, nearest first. Only the last step may be optional."""
    paths: dict[type[Model], tuple[str, ...]] = {Study: ()}
    while True:
        found = {
            model: (field.name, *paths[field.related_model])  # type: ignore[index]
            for model in kept_models()
            if model not in paths
            for field in reversed(fields_of(model))
            if field.related_model in paths and (not field.null or field.related_model is Study)
        }
        if not found:
            return paths
        paths |= found


def study_models() -> list[type[Model]]:
    """Each comes after the one through which it belongs to the study."""
    return list(_paths())


def rows_of(model: type[Model], study: Study) -> QuerySet:
    return model._base_manager.filter(**{"__".join(_paths()[model]) or "pk": study.pk})
