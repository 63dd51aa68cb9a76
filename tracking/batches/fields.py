from typing import Any

from django import forms
from django.conf import settings


class RowsField(forms.FileField):
    def __init__(self, advice: str = "", *, required: bool = True) -> None:
        """`advice` follows the refusal of a file that is too large."""
        widget = forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx,.jsonl,.ndjson"})
        super().__init__(
            label="A CSV, XLSX or JSON Lines file", max_length=255, widget=widget, required=required
        )
        self.advice = advice

    def validate(self, value: Any) -> None:
        super().validate(value)
        if value and value.size > (most := settings.LIMITS.body_bytes):
            raise forms.ValidationError(f"It is over {most // 2**20} MB.{self.advice}")
