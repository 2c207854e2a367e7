"""How a lower layer calls an upper one: each app declares dotted paths in its `AppConfig`.

job_handlers      by kind of job, the function that takes its `Lease`
heavy_jobs        the kinds that compute, which a server does in a process of their own
upkeep            quick functions that are safe to repeat, called about once a minute
sections          entries in a study's navigation
task_finders      functions that say what waits for a member
study_rules       modules that say how the app's rows are moved with a study
preloads          functions that fill a server's caches for a study, before it opens
demo              the function that makes the demo study
scoring_for_runs  the module that implements `runs.hooks.Scoring`

Nothing is imported until it is needed, so that every command starts quickly.
"""

from pkgutil import resolve_name
from typing import Any

from django.apps import apps


def declared(hook: str) -> list[Any]:
    """What all apps list under that name. A dictionary gives its items."""
    found: list[Any] = []
    for app in apps.get_app_configs():
        own = getattr(app, hook, ())
        found += own.items() if isinstance(own, dict) else own
    return found


def loaded(hook: str) -> list[Any]:
    return [resolve_name(path) for path in declared(hook)]
