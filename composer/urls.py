from django.urls import URLPattern, URLResolver, include, path

from composer.microsoft import views as microsoft
from composer.views import history, rules, rulesets, text, versions
from composer.vocabularies import views as vocabularies

app_name = "composer"

# Flows have these pages too.
of_any_text = [
    path("status/", rulesets.status, name="status"),
    path("settings/", rulesets.settings, name="settings"),
    path("archive/", rulesets.archive, name="archive"),
    path("text/problems/", text.problems, name="text-problems"),
    path("upload/", text.upload, name="upload"),
    path("download/", text.download, name="download"),
    path("publish/", versions.publish, name="publish"),
    path("requests/<int:pk>/", versions.answer, name="answer"),
    path("compare/", versions.comparison, name="compare"),
    path("versions/", versions.index, name="versions"),
    path("versions/<int:number>/", versions.show, name="version"),
    path("versions/<int:number>/download/", versions.download, name="download-version"),
    path("versions/<int:number>/live/", versions.make_live, name="make-live"),
    path("versions/<int:number>/draft/", versions.copy_to_draft, name="copy-to-draft"),
    path("history/", history.index, name="history"),
    path("history/<int:pk>/", history.change, name="change"),
    path("history/<int:pk>/restore/", history.restore, name="restore"),
]

of_one_ruleset: list[URLPattern | URLResolver] = [
    path("", rules.index, name="rules"),
    path("problems/", rules.problems, name="problems"),
    path("rules/<int:pk>/act/", rules.act, name="act"),
    path("undo/<int:pk>/", rules.undo, name="undo"),
    path("", include("composer.tables.urls")),
    path("findings/", include("composer.findings.urls")),
    path("facts/", include("composer.explorer.urls")),
    path("", include("composer.editor.urls")),
    path("", include("composer.microsoft.urls")),
    path("", include("composer.vocabularies.urls")),
    path("text/", text.edit, name="text"),
    *of_any_text,
]

urlpatterns = [
    path("", rulesets.index, name="rulesets"),
    path("new/", rulesets.new, name="new"),
    path("import/", microsoft.upload, name="import"),
    path("vocabularies/", rulesets.index, {"vocabularies": True}, name="vocabulary-list"),
    path("new-vocabulary/", vocabularies.new, name="new-vocabulary"),
    path("rulesets/<slug:slug>/", include(of_one_ruleset)),
]
