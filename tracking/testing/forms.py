"""The form of one saved test. What is left as it was keeps its exact value."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django import forms
from django.http import QueryDict
from msgspec.structs import replace

from composer.explorer.fields import CODE
from composer.explorer.given import PastedFactsField
from engine.analysis.needs import Needs
from engine.errors import InputError
from engine.facts.convert import Unfit, converter, items_in, plain
from engine.facts.files import dump_json
from engine.facts.sheets.values import text_of
from engine.language.types import ListOf
from engine.testing.calls import read_call
from engine.testing.model import LONGEST_NAME, Answer, Expectations, SavedTest, as_fact
from engine.testing.places import Place, read_place
from engine.wording import sentence
from tracking.tryit.inputs import inputs_of
from tracking.tryit.sheet import Sheet

BLANK = SavedTest(name="", expect=Expectations())


@dataclass
class Pair:
    """A place with its value, or a rule with "yes" or "no"."""

    subject: str
    value: str
    error: str = ""


class SavedTestForm(forms.Form):
    name = forms.CharField(max_length=LONGEST_NAME, widget=forms.TextInput({"autocomplete": "off"}))
    paste = PastedFactsField(label="JSON or XML", rows=10, required=False)
    checks_calls = forms.BooleanField(label="Exactly these actions are called", required=False)
    calls = forms.CharField(
        label="Calls",
        required=False,
        widget=forms.Textarea({"class": "mono", "rows": 2, "placeholder": 'Notify("late", 3)', **CODE}),
        help_text="One to a line, in any order. A name alone takes any arguments. Leave it empty for none.",
    )
    error = forms.CharField(
        label="The run fails, with a message that holds",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 1}),
    )
    skip = forms.CharField(
        label="Skip it, because", required=False, help_text="A skipped test does not run, and stops nothing."
    )
    revision = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def __init__(
        self, needs: Needs, test: SavedTest, revision: int, data: QueryDict | None, *, locked: bool = False
    ) -> None:
        """`locked` is for a person from whom some of the test is hidden."""
        expect = test.expect
        initial = {
            "name": test.name,
            "paste": "\n".join(each if isinstance(each, str) else dump_json(each, 2) for each in test.facts),
            "checks_calls": expect.calls is not None,
            "calls": "\n".join(expect.calls or ()),
            "error": expect.error,
            "skip": test.skip,
            "revision": revision,
        }
        super().__init__(data, initial=initial, auto_id="test-%s")
        self.needs, self.before, self.locked = needs, test, locked
        self.mode = (data and data.get("mode")) or ("form" if test is BLANK else "paste")
        if locked:
            del self.fields["paste"]
            self.fields["calls"].disabled = self.fields["error"].disabled = True
        self._host = _host_cells(test)
        self.sheet = Sheet(needs, self._host if locked or not data else {key: str(data[key]) for key in data})
        if data:
            self.values, self.rules = _posted(data, "place", "value"), _posted(data, "rule", "fires")
        else:
            self.values = [Pair(place, _one_line(value)) for place, value in expect.values.items()]
            self.rules = [Pair(name, "yes") for name in expect.fired]
            self.rules += [Pair(name, "no") for name in expect.not_fired]

    @property
    def places(self) -> list[str]:
        owners = [self.needs.values, *self.needs.types.values()]
        members = [Place(owner.name, name) for owner in owners for name in owner.members]
        return list(map(str, (*members, *(Place(name, "") for name in self.needs.types))))

    def clean_calls(self) -> list[str]:
        lines = [line.strip() for line in self.cleaned_data["calls"].split("\n") if line.strip()]
        try:
            for line in lines:
                read_call(line)
        except InputError as error:
            raise forms.ValidationError(str(error)) from None
        return lines

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        values = self._values()
        test = self.before if self.locked else self._with_input(self.before)
        if self.errors or self.sheet.has_errors or any(pair.error for pair in self.values):
            raise forms.ValidationError("Correct the marked fields, then save again.")
        checks_calls = given["checks_calls"] or (given["calls"] and "calls" in self.changed_data)
        expect = Expectations(
            values=values,
            fired=[pair.subject for pair in self.rules if pair.value == "yes"],
            not_fired=[pair.subject for pair in self.rules if pair.value != "yes"],
            calls=given["calls"] if checks_calls else None,
            error=given["error"].replace("\r\n", "\n"),
        )
        return given | {"test": replace(test, name=given["name"], skip=given["skip"], expect=expect)}

    def _with_input(self, test: SavedTest) -> SavedTest:
        sheet, answers, now = self.sheet, test.answers, test.now
        try:
            inputs = inputs_of(sheet) if self.mode == "form" else self.cleaned_data.get("paste", [])
        except InputError as error:
            raise forms.ValidationError(str(error)) from None
        for cell in sheet.answers:
            if cell.text != self._host.get(cell.key, ""):
                name, value = cell.member.name, plain(cell.value())
                answers = [each for each in answers if each.function != name or each.args is not None]
                answers += [Answer(function=name, returns=value)] * (value is not None)
        if sheet.clock:
            now = moment if isinstance(moment := sheet.clock.value(), datetime) else None
        return replace(test, facts=list(map(as_fact, inputs)), answers=answers, now=now)

    def _values(self) -> dict[str, Any]:
        values, before = {}, self.before.expect.values
        for pair in self.values:
            try:
                if pair.subject in values:
                    raise InputError("This is expected twice.")
                if pair.subject in before and _one_line(before[pair.subject]) == pair.value:
                    values[pair.subject] = before[pair.subject]
                    continue
                kind = read_place(pair.subject).type_in(self.needs.values, self.needs.types)
                given = items_in(pair.value) if isinstance(kind, ListOf) else pair.value or None
                values[pair.subject] = plain(converter(kind)(given))
            except (InputError, Unfit) as cause:
                pair.error = sentence(cause).replace("?.", "?")
        return values


def _one_line(value: object) -> str:
    """As an input gives it back."""
    if isinstance(value, list):
        return ", ".join(_item(_one_line(item)) for item in value)
    return " ".join(text_of(value).splitlines()).strip()


def _item(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if "," in text or text.startswith('"') else text


def _posted(data: QueryDict, subjects: str, values: str) -> list[Pair]:
    pairs = zip(data.getlist(subjects), data.getlist(values), strict=False)
    return [
        Pair(subject.strip(), value.strip())
        for subject, value in pairs
        if (subject + value).strip() not in ("", "yes", "no")
    ]


def _host_cells(test: SavedTest) -> dict[str, str]:
    cells = {f"answer:{each.function}": _one_line(each.returns) for each in test.answers if each.args is None}
    return cells | {"clock:Run-as-of": test.now.isoformat() if test.now else ""}
