import os

from django.core.wsgi import get_wsgi_application
from django.urls import resolve

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rulewright.settings")
pages = get_wsgi_application()
# Imports the views now, so that the first request does not wait for them.
resolve("/")

from rulewright.operations.connections import with_warm_connections  # noqa: E402
from rulewright.operations.requests import with_chunked_bodies  # noqa: E402
from tracking.jobs.dispatch import Dispatcher  # noqa: E402
from tracking.retention import start_pruning  # noqa: E402

application = with_chunked_bodies(with_warm_connections(pages))
start_pruning()
Dispatcher().start()
