from django.db import models

from tomlab.labs.models import Study, User


class Job(models.Model):
    class State(models.TextChoices):
        PENDING = "pending"
        RUNNING = "running"
        PAUSED = "paused"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    # None for work that is the whole site's, such as a backup.
    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="jobs")
    kind = models.CharField(max_length=50)
    arguments = models.JSONField(default=dict)
    state = models.CharField(max_length=20, choices=State, default=State.PENDING, db_index=True)
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(default=0)
    details = models.JSONField(default=dict)
    message = models.TextField(blank=True)  # why it paused or failed
    lane = models.CharField(max_length=100, blank=True, default="")  # jobs in one take turns
    is_attended = models.BooleanField(default=False)  # only the command that started it may do it
    lease = models.UUIDField(null=True, db_index=True)
    lease_until = models.DateTimeField(null=True)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    ended_at = models.DateTimeField(null=True)

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE


ACTIVE = (Job.State.PENDING, Job.State.RUNNING)
