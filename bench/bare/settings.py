from rulewright.settings import *  # noqa: F403
from rulewright.settings import INSTALLED_APPS

INSTALLED_APPS = [*INSTALLED_APPS, "bench.bare"]
ROOT_URLCONF = "bench.bare.urls"
MIDDLEWARE: list[str] = []
REST_FRAMEWORK = {"DEFAULT_AUTHENTICATION_CLASSES": []}
