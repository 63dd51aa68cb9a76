from django.urls import include, path

from tracking.api import network, rulesets, running, runs

of_one_run = [
    path("", runs.OneRun.as_view(), name="run"),
    path("changes/", runs.Changes.as_view(), name="changes"),
    path("why/", runs.ExplainWhy.as_view(), name="why"),
    path("why-not/", runs.ExplainWhyNot.as_view(), name="why-not"),
    path("steps/<int:step>/", runs.OneStep.as_view(), name="step"),
    path("trace/", runs.Trace.as_view(), name="trace"),
    path("trace/text/", runs.TraceText.as_view(), name="trace-text"),
]

urlpatterns = [
    path("rulesets/<slug:slug>/runs/", running.RunRuleset.as_view(), name="run-ruleset"),
    path("rulesets/<slug:slug>/runs/batch/", running.RunBatch.as_view(), name="run-batch"),
    path("rulesets/<slug:slug>/tests/", include("tracking.testing.api")),
    path("rulesets/<slug:slug>/backtests/", include("tracking.backtests.api")),
    path("rulesets/<slug:slug>/batches/", include("tracking.batches.api")),
    path("runs/", runs.RunList.as_view(), name="runs"),
    path("runs/<int:pk>/", include(of_one_run)),
    path("rulesets/<slug:slug>/recording/", rulesets.RecordingPolicy.as_view(), name="recording"),
    path("rulesets/<slug:slug>/dashboard/", rulesets.Dashboard.as_view(), name="dashboard"),
    path("rulesets/<slug:slug>/tuning/", rulesets.Tuning.as_view(), name="tuning"),
    path("rulesets/<slug:slug>/tuning/cacheable/", rulesets.Cacheable.as_view(), name="cacheable"),
    path("rulesets/<slug:slug>/network/", network.Network.as_view(), name="network"),
]
