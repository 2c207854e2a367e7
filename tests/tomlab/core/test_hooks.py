from pkgutil import resolve_name

from tomlab.core.hooks import declared, loaded


def test_every_path_that_an_app_declares_leads_somewhere():
    paths = [path for _, path in declared("job_handlers")]
    paths += [section.standing for section in declared("sections") if section.standing]
    functions = [*map(resolve_name, paths), *loaded("upkeep"), *loaded("task_finders")]
    assert len(functions) > 20 and all(map(callable, functions))
    assert len(loaded("study_rules")) == 4
