"""Uploads, what each brought, and the marks that keep erased people out of them."""

import json
import zlib
from collections.abc import Iterator

from django.db import models

from runs.models.responses import Run, Sitting
from runs.models.tests import Test
from tomlab.jobs.models import Job
from tomlab.labs.models import User
from tomlab.tables.parts import FilePart


class Upload(models.Model):
    """Files that a lead hands in together. They are stored all at once, or not at all."""

    class State(models.TextChoices):
        DRAFT = "draft"  # being previewed or, while its job is active, being stored
        STORED = "stored"
        UNDONE = "undone"

    test = models.ForeignKey(Test, models.CASCADE, related_name="uploads")
    state = models.CharField(max_length=20, choices=State, default=State.DRAFT)
    filenames = models.JSONField(default=list)
    choices = models.JSONField(default=dict)
    report = models.JSONField(default=dict)  # what storing it did; never an answer
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    parts: list[FilePart] | None = None  # whoever has just made the draft need not unpack it

    class Meta:
        ordering = ["pk"]

    @property
    def is_storing(self) -> bool:
        return self.state != self.State.UNDONE and self.job is not None and self.job.is_active

    @property
    def is_open(self) -> bool:
        """Whether it waits for the lead to correct, confirm or discard it."""
        return self.state == self.State.DRAFT and not self.is_storing

    @property
    def status(self) -> str:
        return "storing" if self.is_storing else self.state

    def follow_renames(self, questions: dict[str, str]) -> None:
        """Columns' uses name questions, as in `answer:S1.2`, and later uploads take them over."""
        for uses in self.choices.get("shapes", {}).values():
            for header, use in uses.items():
                kind, _, rest = use.partition(":")
                for name in {rest, rest.rpartition(" by ")[0]} & questions.keys():
                    uses[header] = f"{kind}:{questions[name]}{rest.removeprefix(name)}"
        self.save(update_fields=["choices"])

    def forget_filenames(self) -> None:
        """Once someone in it is erased: which of its files was named after them is unknown."""
        self.filenames = [f"File {number}" for number, _ in enumerate(self.filenames, 1)]


class DraftTables(models.Model):
    """A draft's files, less their identifying columns. Deleted as the upload is stored."""

    upload = models.OneToOneField(Upload, models.CASCADE, related_name="tables")
    packed = models.BinaryField()

    def cells(self) -> Iterator[str]:
        parts = json.loads(zlib.decompress(self.packed))
        return (cell for part in parts for row in part["cells"] for cell in row)


class Arrival(models.Model):
    """What one upload brought of one sitting: the sitting itself, or additions to it."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="arrivals", db_index=False)
    sitting = models.ForeignKey(Sitting, models.CASCADE, related_name="arrivals")
    is_first = models.BooleanField()
    # A row without an id is known again by its place in its file, or by the answers down to it.
    origin = models.CharField(max_length=64, blank=True)
    fingerprint = models.CharField(max_length=64, blank=True, default="")
    filled = models.JSONField(default=list)  # the ids of responses that were missing before
    former_factors = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["upload", "sitting"], name="one_arrival")]


class Erasure(models.Model):
    """One mark by which a later file's row is known for an erased participant's.

    It is salted rather than keyed, since backups and study files leave the secret key behind.
    """

    test = models.ForeignKey(Test, models.CASCADE, related_name="erasures", db_index=False)
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    # A digest of the run's source and factors, which outlives the run. Empty: in any run.
    place = models.CharField(max_length=64, blank=True)
    salt = models.CharField(max_length=32)
    digest = models.CharField(max_length=64)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["test", "place", "digest"], name="one_erasure")
        ]


class ImportedTotal(models.Model):
    """A sitting's points on the scale `total`, as a file gave them."""

    sitting = models.OneToOneField(Sitting, models.CASCADE, related_name="imported_total")
    points = models.FloatField()
    # What it was out of, and a digest of how points were added up. Both are noted just before the
    # test next changes; until then the test itself says them.
    maximum = models.PositiveIntegerField(null=True)
    rule = models.CharField(max_length=64, blank=True, db_default="")
    upload = models.ForeignKey(Upload, models.CASCADE, null=True, related_name="totals")
