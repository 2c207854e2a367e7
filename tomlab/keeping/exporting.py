"""Writing one study to a file that another installation can import."""

from collections.abc import Iterator
from typing import IO

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db.models import Model

from tomlab.bulk import batches
from tomlab.keeping import belonging, databases, versions
from tomlab.keeping.cells import columns_of, fields_of
from tomlab.keeping.packing import Manifest, packing
from tomlab.keeping.rules import Row, carried_models, is_link_secret, rule_of, rules
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Study, User


def filename(study: Study) -> str:
    return f"{study.slug}.tomlab-study"


def export_study(
    study: Study, out: IO[bytes], *, with_panel_ids: bool = False, by: Actor
) -> Manifest:
    """Everything in it, as it is at one moment; of accounts only the names, and no secret."""
    people: set[int] = set()
    for check in rules().before_export:  # they may write, which a snapshot may not
        check(study, by)
    with databases.snapshot(), packing(out, "study", versions.applied()) as packer:
        for model in carried_models():
            rows, columns = _rows(model, study, people), columns_of(model)
            rule = rule_of(model)
            if rule.leaving:
                rows = rule.leaving(rows, study)
            if rule.without_panel_ids and not with_panel_ids:
                rows = rule.without_panel_ids(rows)
            packer.add_table(model, ([row[column] for column in columns] for row in rows))
        packer.add_table(User, _names(people, study))
    action = "exported the whole study"
    record(by, f"{action} with panel ids" if with_panel_ids else action, study)
    return packer.manifest


def _rows(model: type[Model], study: Study, people: set[int]) -> Iterator[Row]:
    fields, known = fields_of(model), {None, User, *carried_models()}
    users = [field.attname for field in fields if field.related_model is User]
    outside = {field.attname: None for field in fields if field.related_model not in known}
    secrets = list(filter(is_link_secret, fields))
    rows = belonging.rows_of(model, study).order_by("pk").values(*columns_of(model))
    for row in rows.iterator(200):
        people.update(row[column] for column in users if row[column])
        yield row | outside | {field.attname: field.get_default() for field in secrets}


def _names(people: set[int], study: Study) -> Iterator[list[object]]:
    for batch in batches(sorted(people)):
        for named in (
            User.objects.filter(pk__in=batch).order_by("pk").values("id", "username", "name")
        ):
            bare = User(**named, password=UNUSABLE_PASSWORD_PREFIX, created_at=study.created_at)
            yield [getattr(bare, column) for column in columns_of(User)]
