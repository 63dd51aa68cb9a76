from django.urls import URLPattern, path

from composer.tables import views
from composer.tables.stored import GridKind
from engine.facts.sheets.writing import MEDIA_TYPES
from engine.language import model as m


def _routes(folder: str, name: str, kind: GridKind) -> list[URLPattern]:
    of, one = {"kind": kind}, f"{folder}/<int:pk>"
    return [
        path(f"{folder}/new/", views.edit, of, name=f"new-{name}"),
        path(f"{one}/", views.edit, of, name=name),
        path(f"{one}/check/", views.check, of, name=f"check-{name}"),
        path(f"{one}/import/", views.read_file, of, name=f"import-{name}"),
        path(f"{one}/delete/", views.delete, of, name=f"delete-{name}"),
        *(
            path(f"{one}/{each}/", views.export, {**of, "format": each}, name=f"{each}-{name}")
            for each in MEDIA_TYPES
        ),
    ]


urlpatterns = [
    path("tables/", views.index, name="tables"),
    *_routes("tables", "table", m.Table),
    *_routes("data", "data", m.Data),
]
