import os

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "rulewright.settings")
application = get_wsgi_application()

from tracking.retention import start_pruning  # noqa: E402

start_pruning()
