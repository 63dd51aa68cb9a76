"""The rules in firing order, and what can be done to one without opening it."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from composer.access import Request, can_edit, draft_changed, ruleset_view, wants_fragment
from composer.models import Declaration, Rule, Ruleset
from composer.services import compiled, drafts
from composer.services.errors import Refused
from composer.views.common import holding, posted_number, refusal_as_toast, typed
from engine.language.checker import diagnose
from engine.language.vocabulary import Vocabulary

PER_PAGE = 50
MOST_PROBLEMS_SHOWN = 10


@ruleset_view()
def index(request: Request, ruleset: Ruleset) -> HttpResponse:
    if ruleset.is_vocabulary:
        return redirect(ruleset)
    template = "composer/rules.html" + ("#list" if wants_fragment(request) else "")
    return render(request, template, _listing(request, ruleset))


@ruleset_view()
def problems(request: Request, ruleset: Ruleset) -> HttpResponse:
    """Of the whole draft. The page asks for them afterwards, so that it never waits for a large one."""
    faults = compiled.faults_in(drafts.text_of(ruleset))
    shown = faults[:MOST_PROBLEMS_SHOWN]
    rules = {rule.text: rule for rule in ruleset.rules.filter(text__in=[node.source for node, _ in shown])}
    context = {
        "ruleset": ruleset,
        "count": len(faults),
        "faults": [(rules.get(node.source), problem) for node, problem in shown],
    }
    return render(request, "composer/rules.html#problems", context)


@require_POST
@ruleset_view()
def act(request: Request, ruleset: Ruleset, pk: int) -> HttpResponse:
    action = request.POST.get("action", "")
    if action not in ACTIONS:
        raise BadRequest("unknown action")
    outcome: dict[str, Any] = {}
    with refusal_as_toast(request):
        outcome = ACTIONS[action](request, _rule(ruleset, pk))
    return _changed_list(request, ruleset, **outcome)


@require_POST
@ruleset_view()
def undo(request: Request, ruleset: Ruleset, pk: int) -> HttpResponse:
    restored = None
    with refusal_as_toast(request):
        restored = drafts.restore(get_object_or_404(ruleset.audit, pk=pk), request.user)
        messages.success(request, f"Restored {restored.label}.")
    return _changed_list(request, ruleset, follow=restored)


def _switch(request: Request, rule: Rule) -> dict[str, Any]:
    drafts.edit(rule, request.user, enabled=request.POST["action"] == "enable")
    return {}


def _prioritise(request: Request, rule: Rule) -> dict[str, Any]:
    try:
        priority = int(typed(request, "priority") or 0)
    except ValueError:
        raise Refused("A priority is a whole number, such as 10 or -5.") from None
    drafts.edit(rule, request.user, posted_number(request, "revision"), priority=priority)
    messages.success(request, f"“{rule}” now has priority {priority}.")
    return {"follow": rule}


def _duplicate(request: Request, rule: Rule) -> dict[str, Any]:
    copy = drafts.duplicate(rule, request.user)
    messages.success(request, f"Added “{copy}”.")
    return {"follow": copy, "focus": copy}


def _delete(request: Request, rule: Rule) -> dict[str, Any]:
    return {"deleted": drafts.delete(rule, request.user, posted_number(request, "revision"))}


def _step(request: Request, rule: Rule) -> dict[str, Any]:
    up = request.POST["action"] == "up"
    shown = _found(request, rule.ruleset).exclude(pk=rule.pk)
    neighbour = shown.filter(_before(rule)).last() if up else shown.exclude(_before(rule)).first()
    return _move(request, rule, neighbour, up) if neighbour else {}


def _drop(request: Request, rule: Rule) -> dict[str, Any]:
    neighbour = _rule(rule.ruleset, posted_number(request, "neighbour"))
    return _move(request, rule, neighbour, request.POST["action"] == "before")


def _move(request: Request, rule: Rule, neighbour: Rule, before: bool) -> dict[str, Any]:
    priority = rule.priority
    drafts.move(rule, neighbour, request.user, before=before)
    news = f"“{rule}” now comes {'before' if before else 'after'} “{neighbour}”"
    messages.success(
        request, news + ("." if rule.priority == priority else f", with priority {rule.priority}.")
    )
    return {"follow": rule}


ACTIONS: dict[str, Callable[[Request, Rule], dict[str, Any]]] = {
    "enable": _switch,
    "disable": _switch,
    "priority": _prioritise,
    "duplicate": _duplicate,
    "delete": _delete,
    "up": _step,
    "down": _step,
    "before": _drop,
    "after": _drop,
}


def _rule(ruleset: Ruleset, pk: int) -> Rule:
    if rule := ruleset.rules.filter(pk=pk).first():
        return rule
    raise Refused("Someone deleted that rule meanwhile. History can restore it.")


def _before(rule: Rule) -> Q:
    return Q(priority__gt=rule.priority) | Q(priority=rule.priority, position__lt=rule.position)


def _found(request: Request, ruleset: Ruleset) -> QuerySet[Rule]:
    found = ruleset.rules.filter(holding(typed(request, "q"), "text")).order_by(*Rule.FIRING_ORDER)
    show = request.GET.get("show")
    return found.filter(enabled=show == "enabled") if show in ("enabled", "disabled") else found


def _listing(request: Request, ruleset: Ruleset, follow: Declaration | None = None) -> dict[str, Any]:
    """The page asked for, or the one that now holds the rule to follow."""
    found = _found(request, ruleset)
    number = found.filter(_before(follow)).count() // PER_PAGE + 1 if isinstance(follow, Rule) else None
    page = Paginator(found, PER_PAGE).get_page(number or request.GET.get("page"))
    nodes = [drafts.node_of(rule) for rule in page]
    declared = compiled.vocabulary(ruleset).declarations
    diagnoses = diagnose([*declared, *nodes])[len(declared) :]
    return {
        "ruleset": ruleset,
        "page": page,
        "names": Vocabulary(declared),
        "rules": list(zip(page, nodes, diagnoses, strict=True)),
        "search": typed(request, "q"),
        "show": request.GET.get("show", ""),
        "editable": can_edit(request, ruleset),
    }


def _changed_list(
    request: Request, ruleset: Ruleset, follow: Declaration | None = None, **shown: Any
) -> HttpResponse:
    context = _listing(request, ruleset, follow)
    response = render(request, "composer/rules.html#list", context | shown)
    if request.GET.get("page", "1") != str(context["page"].number):
        query = request.GET.copy()
        query["page"] = context["page"].number
        response["HX-Replace-Url"] = f"{ruleset.get_absolute_url()}?{query.urlencode()}"
    return draft_changed(response)
