"""Below one ruleset or vocabulary."""

from django.urls import path

from composer.microsoft import views

urlpatterns = [
    path("import/", views.report, name="import-report"),
    path("import/<int:pk>/", views.report, name="import-report"),
    path("import/<int:pk>/text/", views.imported_text, name="imported-text"),
    path("nest/", views.nest, name="nest"),
    path("export/", views.export, name="export"),
    path("versions/<int:number>/export/", views.export, name="export-version"),
]
