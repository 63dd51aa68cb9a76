from django.db import models


class Job(models.Model):
    """A call that is still to be made or finished. Times are seconds since 1970."""

    task = models.CharField(max_length=200)
    key = models.CharField(max_length=200)
    payload = models.BinaryField()
    quick = models.BooleanField()
    # While it runs, this is when its lease ends, and so when it is made again if its worker has died.
    due = models.FloatField()
    # Tells the worker that claimed it whether the job is still its own.
    ticket = models.CharField(max_length=32, blank=True)
    tries = models.PositiveIntegerField()
    # When it was last announced to the broker.
    sent = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["task", "key"], name="one_job_per_key")]
        indexes = [models.Index(fields=["quick", "due"], name="job_due")]
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.task} {self.key}"
