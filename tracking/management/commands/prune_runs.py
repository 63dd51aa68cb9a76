from typing import Any

from django.core.management.base import BaseCommand

from engine.wording import counted
from tracking.retention import prune


class Command(BaseCommand):
    help = "Deletes the runs that are older than their ruleset's policy allows, as a running server does."

    def handle(self, *arguments: Any, **options: Any) -> None:
        self.stdout.write(f"Deleted {counted(prune(), 'run')}.")
