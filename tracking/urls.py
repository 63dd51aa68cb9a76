from django.urls import URLPattern, URLResolver, include, path

from tracking.api.page import page as api_page
from tracking.views import (
    dashboard,
    explanations,
    export,
    network,
    overview,
    policy,
    runs,
    stepper,
    timeline,
    tuning,
)

app_name = "tracking"

one_run = [
    path("", overview.overview, name="run"),
    path("timeline/", timeline.timeline, name="timeline"),
    path("steps/", stepper.stepper, name="stepper"),
    path("why/", explanations.why, name="why"),
    path("why-not/", explanations.why_not, name="why-not"),
    path("trace.json", export.as_json, name="export-json"),
    path("trace.txt", export.as_text, name="export-text"),
]

one_ruleset: list[URLPattern | URLResolver] = [
    path("backtests/", include("tracking.backtests.urls")),
    path("batches/", include("tracking.batches.urls")),
    path("tests/", include("tracking.testing.urls")),
    path("try/", include("tracking.tryit.urls")),
    path("runs/", runs.ruleset_runs, name="ruleset-runs"),
    path("recording/", policy.policy, name="recording"),
    path("dashboard/", dashboard.dashboard, name="dashboard"),
    path("network/", network.network, name="network"),
    path("api/", api_page, name="api"),
    path("tuning/", tuning.tuning, name="tuning"),
]

urlpatterns = [
    path("runs/", runs.all_runs, name="runs"),
    path("runs/<int:pk>/", include(one_run)),
    path("rulesets/<slug:slug>/", include(one_ruleset)),
]
