from typing import Any

from django import forms

from composer.models import Ruleset
from engine.errors import InputError
from engine.facts.files import XML_BYTES, decoded
from engine.facts.xml import document_text, parse_document
from engine.language.words import MAX_RULESET_LENGTH


class RulesFileField(forms.FileField):
    """Cleans to the file's text. XML says its own encoding."""

    widget = forms.FileInput(attrs={"accept": ".rules,.vocabulary,.txt,.xml"})

    def clean(self, data: Any, initial: Any = None) -> str:
        upload = super().clean(data, initial)
        if upload is None:
            return ""
        if upload.size > MAX_RULESET_LENGTH:
            raise forms.ValidationError(f"{upload.name} is larger than {MAX_RULESET_LENGTH // 1_000_000} MB.")
        content = upload.read()
        try:
            if XML_BYTES.match(content):
                return document_text(parse_document(content))
            return decoded(content)
        except InputError as error:
            raise forms.ValidationError(f"{upload.name}: {error}.") from None


class NewRulesetForm(forms.Form):
    name = forms.CharField(
        max_length=Ruleset.LONGEST_NAME,
        required=False,
        widget=forms.TextInput({"autofocus": True, "autocomplete": "off"}),
    )
    description = forms.CharField(required=False, widget=forms.Textarea({"rows": 2}), help_text="Optional.")
    file = RulesFileField(
        label="Start from a .rules file, or from Microsoft's XML",
        required=False,
        help_text="Optional. It can give the name too.",
    )


class UploadForm(forms.Form):
    file = RulesFileField(label="A .rules file")


class ChangesOnlyForm(forms.ModelForm[Any]):
    """Knows which fields this person changed, even if a colleague has changed others meanwhile."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for field in self.fields.values():
            field.show_hidden_initial = True

    @property
    def changes(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.changed_data}


class SettingsForm(ChangesOnlyForm):
    class Meta:
        model = Ruleset
        fields = ["name", "description", "requires_approval"]
        widgets = {"description": forms.Textarea({"rows": 3})}
