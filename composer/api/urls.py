from django.urls import include, path

from composer.api import declarations, rulesets, versions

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
    path("publish/", versions.Publish.as_view(), name="publish"),
    path("rollback/", versions.RollBack.as_view(), name="rollback"),
    path("requests/", versions.Requests.as_view(), name="requests"),
    path("requests/<int:pk>/approve/", versions.Approve.as_view(), name="approve"),
    path("requests/<int:pk>/decline/", versions.Decline.as_view(), name="decline"),
    path("versions/", versions.Versions.as_view(), name="versions"),
    path("versions/<int:number>/", versions.OneVersion.as_view(), name="version"),
    path("versions/<int:number>/live/", versions.MakeLive.as_view(), name="make-live"),
    path("versions/<int:number>/draft/", versions.CopyToDraft.as_view(), name="copy-to-draft"),
    path("compare/", versions.Compare.as_view(), name="compare"),
    path("history/", rulesets.History.as_view(), name="history"),
    path("history/<int:pk>/", rulesets.OneEntry.as_view(), name="entry"),
    path("history/<int:pk>/restore/", rulesets.Restore.as_view(), name="restore"),
]

urlpatterns = [
    path("rulesets/", rulesets.RulesetList.as_view(), name="rulesets"),
    path("rulesets/<slug:slug>/", include(of_one_ruleset)),
]
