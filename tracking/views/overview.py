from itertools import islice

from django.http import HttpResponse

from composer.access import Request
from composer.views.common import paged
from tracking.comparison import comparison, listing
from tracking.inspection import Inspection
from tracking.views.outcome import summary
from tracking.views.shared import number, run_page, run_view

FACTS_PER_PAGE = 20
LINES_PER_PAGE = 300


@run_view
def overview(request: Request, inspection: Inspection) -> HttpResponse:
    history = inspection.history()
    context = summary(inspection, history)
    inputs, result = inspection.inputs, inspection.result
    lines = comparison(inputs, result, history) if result else listing(inputs)
    start = number(request, "line") or 0
    rows = list(islice(lines, start, start + LINES_PER_PAGE + 1))
    page = paged(request, context["changes"], FACTS_PER_PAGE)
    context |= {
        "page": page,
        "facts": page.object_list,
        "error": inspection.error,
        "rows": rows[:LINES_PER_PAGE],
        "earlier_line": max(0, start - LINES_PER_PAGE) if start else None,
        "later_line": start + LINES_PER_PAGE if len(rows) > LINES_PER_PAGE else None,
    }
    return run_page(request, inspection, "overview", context)
