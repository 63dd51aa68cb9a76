import msgspec
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpResponseBase
from django.shortcuts import redirect

from composer.access import Can, Request, require, ruleset_view
from composer.explorer.draft import Draft
from composer.explorer.pages import home_of, page
from composer.explorer.samples.forms import ReviewForm, SampleForm
from composer.explorer.samples.proposal import Proposal
from composer.models import Ruleset
from composer.services.errors import Refused


@ruleset_view()
def from_sample(request: Request, ruleset: Ruleset) -> HttpResponseBase:
    require(request.user, Can.EDIT)
    draft = Draft(ruleset)
    if "proposal" in request.POST:
        return _accept(request, draft)
    form = SampleForm(draft, request.POST or None, request.FILES or None)
    if form.is_valid():
        return page(request, draft, "review", form=ReviewForm(form.proposal))
    return page(request, draft, "sample", form=form)


def _accept(request: Request, draft: Draft) -> HttpResponseBase:
    try:
        form = ReviewForm(msgspec.json.decode(request.POST["proposal"], type=Proposal), request.POST)
    except msgspec.DecodeError:
        raise BadRequest("The proposal is not one that this page made.") from None
    if form.is_valid():
        try:
            names = form.save(draft, request.user)
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, "Added what you chose from the sample.")
            first = draft.ruleset.facts.filter(name__in=names[:1]).first()
            return (
                redirect(home_of(draft, first)) if first else redirect("composer:facts", draft.ruleset.slug)
            )
    return page(request, draft, "review", form=form)
