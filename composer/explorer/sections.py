"""The lists that the explorer keeps beside the fact types."""

from dataclasses import dataclass

from composer.explorer import forms
from composer.explorer.draft import Named
from composer.explorer.signature_forms import ActionForm, FunctionForm
from engine.language import model as m


@dataclass(frozen=True)
class Section:
    slug: str
    keyword: str
    title: str
    noun: str
    purpose: str
    form: type[forms.EntryForm]
    blank: Named


SECTIONS = (
    Section(
        "values",
        "VALUE",
        "Values",
        "value",
        "A single input or output that belongs to no fact, such as a total or a decision.",
        forms.ValueForm,
        m.Value("", m.Name("text")),
    ),
    Section(
        "constants",
        "CONST",
        "Constants",
        "constant",
        "A threshold or a list with a name, so that you change it in one place.",
        forms.ConstantForm,
        m.Const("", m.Null()),
    ),
    Section(
        "actions",
        "ACTION",
        "Actions",
        "action",
        "Something for the calling program to do, such as sending a letter. The result lists each call.",
        ActionForm,
        m.Function(""),
    ),
    Section(
        "functions",
        "FUNCTION",
        "Functions",
        "function",
        "A calculation or look-up that the calling program supplies, such as a credit score.",
        FunctionForm,
        m.Function("", result=m.Name("decimal")),
    ),
    Section(
        "namespaces",
        "NAMESPACE",
        "XML namespaces",
        "namespace",
        "A short prefix for an XML namespace, to use in paths such as po:Total.",
        forms.NamespaceForm,
        m.Namespace("", ""),
    ),
)
BY_SLUG = {section.slug: section for section in SECTIONS}
BY_KEYWORD = {section.keyword: section for section in SECTIONS}
