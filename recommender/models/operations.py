from django.db import models
from django.utils import timezone


class Notice(models.Model):
    """The latest of its kind: a process's heartbeat, or an error."""

    class Kind(models.TextChoices):
        WORKER = "worker"
        SCHEDULER = "scheduler"
        ERROR = "error"

    kind = models.CharField(max_length=10, choices=Kind, primary_key=True)
    noted_at = models.DateTimeField(auto_now=True)
    text = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.kind


class Upload(models.Model):
    """A data set that staff have sent. It waits in the database, since a worker may have another disk."""

    name = models.CharField(max_length=100)
    created_at = models.DateTimeField(default=timezone.now)
    is_whole = models.BooleanField(default=False)
    tries = models.PositiveSmallIntegerField(default=0)
    step = models.CharField(max_length=100, default="Waiting for a worker")
    progress = models.FloatField(default=0)
    result = models.TextField(blank=True, help_text="Empty until it has ended.")
    failed = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name


class UploadChunk(models.Model):
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="chunks")
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"Chunk {self.pk}"
