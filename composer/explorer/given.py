"""Form fields that take facts, pasted or as files, and clean to a list of JSON objects and XML documents."""

from typing import Any

from django import forms

from composer.explorer.fields import CODE
from engine.errors import InputError
from engine.facts.files import read_facts, read_pasted
from engine.wording import sentence

MAX_UPLOAD_BYTES = 30_000_000


class PastedFactsField(forms.CharField):
    def __init__(self, *, lists: bool = False, rows: int = 14, **options: Any) -> None:
        # Stripping would shift the line numbers in messages.
        super().__init__(
            strip=False, widget=forms.Textarea({"class": "mono", "rows": rows, **CODE}), **options
        )
        self.lists = lists

    def clean(self, value: Any) -> list[Any]:
        try:
            return read_pasted(super().clean(value), lists=self.lists)
        except InputError as error:
            raise forms.ValidationError(sentence(error)) from None


class ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class FactFilesField(forms.Field):
    def __init__(self, *, lists: bool = False, **options: Any) -> None:
        super().__init__(widget=ManyFilesInput({"accept": ".json,.xml,.xsd,.txt"}), **options)
        self.lists = lists

    def clean(self, value: Any) -> list[Any]:
        uploads = super().clean(value) or []
        if sum(upload.size for upload in uploads) > MAX_UPLOAD_BYTES:
            raise forms.ValidationError(f"The files may have {MAX_UPLOAD_BYTES // 1_000_000} MB together.")
        try:
            return [read_facts(upload.read(), upload.name, lists=self.lists) for upload in uploads]
        except InputError as error:
            raise forms.ValidationError(str(error)) from None
