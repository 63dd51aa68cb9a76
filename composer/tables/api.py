"""Decision tables and reference data as cells, as files, and with their gaps."""

from typing import Any

from django.http import HttpResponse
from django.urls import URLPattern, path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from msgspec.structs import replace
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from composer.api.base import RulesetApiView, one
from composer.api.declarations import Seen
from composer.api.fields import Form, Upload
from composer.api.schema import shape
from composer.models import Declaration
from composer.services import compiled, drafts
from composer.tables import exchange, grids
from composer.tables.analysis import TableAnalysis, analyse
from composer.tables.forms import POLICIES, named
from composer.tables.headings import Headings
from composer.tables.stored import GridKind, stored
from engine.errors import InputError
from engine.facts.sheets.writing import MEDIA_TYPES, Format
from engine.language import model as m
from engine.language.vocabulary import Vocabulary
from engine.language.words import LARGEST_SETTING


def _cells(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(allow_blank=True), **options)


class GridSummary(Form):
    id = serializers.IntegerField(source="pk")
    name = serializers.CharField()
    revision = serializers.IntegerField()


class DataCells(Seen):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=200, help_text="For reference data, its fact type.")
    header = _cells()
    rows = serializers.ListField(child=_cells(), help_text="Each cell as it is typed in the grid.")


class TableCells(DataCells):
    policy = serializers.ChoiceField(list(POLICIES), required=False)
    priority = serializers.IntegerField(required=False, min_value=-LARGEST_SETTING, max_value=LARGEST_SETTING)
    enabled = serializers.BooleanField(required=False)


class SheetUpload(Seen):
    file = Upload("CSV or XLSX.")


class GridView(RulesetApiView):
    kind: GridKind
    form: type[DataCells]

    def row(self, pk: int) -> Declaration:
        return one(
            stored(self.ruleset, self.kind).filter(pk=pk), f"such table with the id {pk} in this ruleset"
        )

    def show(self, row: Declaration, status: int = 200) -> Response:
        node = grids.stored_node(row)
        grid = grids.grid_of(node)
        settings = {
            name: getattr(node, name) for name in ("policy", "priority", "enabled") if hasattr(node, name)
        }
        about = {"id": row.pk, "name": node.name, "revision": row.revision}
        return Response(about | settings | {"header": grid.header, "rows": grid.rows}, status)

    def store(self, row: Declaration | None, node: m.Grid, given: dict[str, Any]) -> Declaration:
        revision, grid = given.pop("revision", None), grids.grid_of(node)
        if "rows" in given:
            grid = grids.Grid(grid.header, given.pop("rows"))
        grid.header = given.pop("header", grid.header)
        node = replace(named(node, given.pop("name", node.name)), **given)
        return grids.save(self.ruleset, row, grids.filled(node, grid), self.user, revision)


class Grids(GridView):
    def get(self, request: Request, slug: str) -> Response:
        return self.page(stored(self.ruleset, self.kind).defer("text"), GridSummary)

    def post(self, request: Request, slug: str) -> Response:
        """Cells with errors are saved too. Reference data with no fact type of its name gets one."""
        return self.show(self.store(None, grids.blank(self.kind), self.valid(self.form)), 201)


class OneGrid(GridView):
    def get(self, request: Request, slug: str, pk: int) -> Response:
        return self.show(self.row(pk))

    def patch(self, request: Request, slug: str, pk: int) -> Response:
        row = self.row(pk)
        return self.show(self.store(row, grids.stored_node(row), self.valid(self.form, partial=True)))

    def delete(self, request: Request, slug: str, pk: int) -> Response:
        """The history can restore it."""
        drafts.delete(self.row(pk), self.user, self.query(Seen).get("revision"))
        return Response(status=204)


class Analysis(GridView):
    def get(self, request: Request, slug: str, pk: int) -> Response:
        node = grids.stored_node(row := self.row(pk))
        return Response(analyse(node, grids.surroundings(self.ruleset, node, row)))


class Import(GridView):
    parser_classes = [MultiPartParser]

    def post(self, request: Request, slug: str, pk: int) -> Response:
        """The file's columns and rows replace all that are there."""
        node, given = grids.stored_node(row := self.row(pk)), self.valid(SheetUpload)
        file, names = given.pop("file"), Vocabulary(compiled.vocabulary(self.ruleset).declarations)
        grid = exchange.imported(file, file.name, node, headings := Headings(node, node.header.cells, names))
        if headings.guessed:
            message = f"no heading says what the table sets; write one as THEN {headings.guessed}"
            raise InputError(f"{file.name}: {message}")
        return self.show(self.store(row, node, given | {"header": grid.header, "rows": grid.rows}))


class Export(GridView):
    def get(self, request: Request, slug: str, pk: int, extension: Format) -> HttpResponse:
        return exchange.exported(grids.stored_node(self.row(pk)), extension)


def _routes(folder: str, noun: str, kind: GridKind, form: type[DataCells]) -> list[URLPattern]:
    def view(base: type[GridView], **methods: dict[str, Any]) -> Any:
        described = {method: extend_schema(tags=["Tables"], **about) for method, about in methods.items()}
        own: Any = type(base.__name__, (base,), {"kind": kind, "form": form})
        return extend_schema_view(**described)(own).as_view()

    listed = view(
        Grids,
        get={"summary": f"List the draft's {folder}", "responses": GridSummary(many=True)},
        post={"summary": f"Add {noun}", "request": form, "responses": {201: form}},
    )
    single = view(
        OneGrid,
        get={"summary": f"Read the cells of {noun}", "responses": form},
        patch={"summary": f"Change {noun}", "request": form, "responses": form},
        delete={"summary": f"Delete {noun}", "parameters": [Seen], "responses": {204: None}},
    )
    analysis = view(Analysis, get={"summary": f"Check {noun}", "responses": shape(TableAnalysis)})
    upload = view(
        Import, post={"summary": f"Fill {noun} from a file", "request": SheetUpload, "responses": form}
    )
    files = {
        each: view(
            Export, get={"summary": f"Export {noun}", "responses": {(200, media): OpenApiTypes.BINARY}}
        )
        for each, media in MEDIA_TYPES.items()
    }
    base = f"rulesets/<slug:slug>/{folder}/"
    return [
        path(base, listed, name=folder),
        path(f"{base}<int:pk>/", single, name=f"{folder}-one"),
        path(f"{base}<int:pk>/analysis/", analysis, name=f"{folder}-analysis"),
        path(f"{base}<int:pk>/import/", upload, name=f"{folder}-import"),
        *(
            path(f"{base}<int:pk>/{each}/", files[each], {"extension": each}, name=f"{folder}-{each}")
            for each in files
        ),
    ]


urlpatterns = [
    *_routes("tables", "a table", m.Table, TableCells),
    *_routes("data", "reference data", m.Data, DataCells),
]
