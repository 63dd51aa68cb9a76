from django.urls import include, path

from composer.api import checking, declarations, microsoft, rulesets, versions, vocabularies
from composer.api.base import RulesetApiView

# Flows have these too.
of_any_text: list[tuple[str, type[RulesetApiView], str]] = [
    ("check/", checking.Check, "check"),
    ("publish/", versions.Publish, "publish"),
    ("rollback/", versions.RollBack, "rollback"),
    ("requests/", versions.Requests, "requests"),
    ("requests/<int:pk>/approve/", versions.Approve, "approve"),
    ("requests/<int:pk>/decline/", versions.Decline, "decline"),
    ("versions/", versions.Versions, "versions"),
    ("versions/<int:number>/", versions.OneVersion, "version"),
    ("versions/<int:number>/live/", versions.MakeLive, "make-live"),
    ("versions/<int:number>/draft/", versions.CopyToDraft, "copy-to-draft"),
    ("compare/", versions.Compare, "compare"),
    ("history/", rulesets.History, "history"),
    ("history/<int:pk>/", rulesets.OneEntry, "entry"),
    ("history/<int:pk>/restore/", rulesets.Restore, "restore"),
]

of_one_ruleset = [
    path("", rulesets.OneRuleset.as_view(), name="ruleset"),
    path("schema/", rulesets.InputSchema.as_view(), name="input-schema"),
    path("rules/", declarations.Rules.as_view(), name="rules"),
    path("rules/<int:pk>/", declarations.OneRule.as_view(), name="rule"),
    path("rules/<int:pk>/duplicate/", declarations.Duplicate.as_view(), name="duplicate"),
    path("rules/<int:pk>/move/", declarations.Reorder.as_view(), name="move"),
    path("facts/", declarations.Facts.as_view(), name="facts"),
    path("facts/<int:pk>/", declarations.OneFact.as_view(), name="fact"),
    path("facts/<int:pk>/members/<str:name>/", declarations.OneMember.as_view(), name="member"),
    path("declarations/", declarations.Others.as_view(), name="declarations"),
    path("declarations/<int:pk>/", declarations.OneOther.as_view(), name="declaration"),
    path("vocabularies/", vocabularies.Used.as_view(), name="vocabularies"),
    path("used-by/", vocabularies.UsedBy.as_view(), name="used-by"),
    path("nesting/", microsoft.Nesting.as_view(), name="nesting"),
    path("imports/<int:pk>/", microsoft.OneReport.as_view(), name="import-report"),
    path("imports/", microsoft.Reports.as_view(), name="import-reports"),
    path("brl/", microsoft.Export.as_view(), name="brl"),
    path("", include("composer.explorer.api")),
    *(path(route, view.as_view(), name=name) for route, view, name in of_any_text),
]

urlpatterns = [
    path("imports/", microsoft.Imports.as_view(), name="imports"),
    path("rulesets/", rulesets.RulesetList.as_view(), name="rulesets"),
    path("rulesets/<slug:slug>/", include(of_one_ruleset)),
    path("", include("composer.tables.api")),
    path("", include("composer.findings.api")),
]
