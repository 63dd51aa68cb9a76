"""An execution and its parts. They change only within `tracking.flows.turns.turn`."""

import uuid

import msgspec
from django.db import models
from django.urls import reverse
from django.utils import timezone

from composer.models import Flow, Version
from engine.flows.failure import Error
from engine.flows.position import Status

LONGEST_NAME = 128


class Execution(models.Model):
    flow = models.ForeignKey(Flow, models.PROTECT, related_name="executions", db_index=False)
    version = models.ForeignKey(Version, models.PROTECT, related_name="executions")
    name = models.CharField(max_length=LONGEST_NAME)
    uid = models.UUIDField(default=uuid.uuid4)
    status = models.CharField(
        max_length=10, choices=[(each.value, each.value) for each in Status], default="Running"
    )
    started_at = models.DateTimeField(default=timezone.now)
    started_by = models.CharField(max_length=150)
    ended_at = models.DateTimeField(null=True)
    # JSON, which unlike a text column can hold any character.
    input = models.BinaryField()
    output = models.BinaryField(null=True)
    failure = models.BinaryField(null=True)

    # The execution that started this one, its visit to the state that did, and the first of their line.
    parent = models.ForeignKey("self", models.SET_NULL, null=True, related_name="children")
    parent_visit = models.PositiveIntegerField(default=0)
    root = models.ForeignKey("self", models.SET_NULL, null=True, related_name="descendants")
    generation = models.PositiveSmallIntegerField(default=0)
    # For an item of a distributed Map, the number of that state.
    map_state = models.PositiveIntegerField(null=True)

    deadline = models.FloatField(null=True)
    steps = models.PositiveIntegerField(default=0)
    strand_count = models.PositiveIntegerField(default=0)
    event_count = models.PositiveIntegerField(default=0)
    history_size = models.PositiveBigIntegerField(default=0)
    cpu_seconds = models.FloatField(default=0)

    class Meta:
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint(fields=["flow", "name"], name="one_execution_per_name")]
        indexes = [
            models.Index(fields=["flow", "-id"], name="execution_of_flow"),
            models.Index(fields=["status", "-id"], name="execution_by_status"),
        ]
        default_permissions = ["delete"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("executions:execution", args=[self.pk])

    @property
    def running(self) -> bool:
        return self.status == Status.RUNNING

    @property
    def error(self) -> Error | None:
        return msgspec.json.decode(self.failure, type=Error) if self.failure else None


class Part(models.Model):
    execution = models.ForeignKey(Execution, models.CASCADE, related_name="%(class)ss", db_index=False)

    class Meta:
        abstract = True
        default_permissions = ()


class Strand(Part):
    """`body` is the engine's strand, and the other columns are there to find it by."""

    pk = models.CompositePrimaryKey("execution", "number")
    number = models.PositiveIntegerField()
    due = models.FloatField(null=True)
    token = models.CharField(max_length=64, null=True, unique=True)
    awaits_callback = models.BooleanField()
    body = models.BinaryField()

    class Meta(Part.Meta):
        indexes = [models.Index(fields=["execution", "due", "number"], name="strand_due")]


class Global(Part):
    key = models.CharField(max_length=128)
    value = models.BinaryField()

    class Meta(Part.Meta):
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["execution", "key"], name="one_global_per_key")]


class Event(Part):
    pk = models.CompositePrimaryKey("execution", "number")
    number = models.PositiveIntegerField()
    at = models.DateTimeField()
    kind = models.CharField(max_length=20)
    state = models.PositiveIntegerField(null=True)
    visit = models.PositiveIntegerField()
    strand = models.TextField()
    subject = models.TextField()
    details = models.BinaryField()

    class Meta(Part.Meta):
        ordering = ["number"]


class Watch(Part):
    """The execution waits under `token` for the end of `child`. So a child never has to lock its parent."""

    token = models.CharField(max_length=64, primary_key=True)
    child = models.ForeignKey(Execution, models.CASCADE, related_name="watchers")
    ended = models.BooleanField(default=False)

    class Meta(Part.Meta):
        indexes = [models.Index(fields=["execution", "ended"], name="watch_ended")]
