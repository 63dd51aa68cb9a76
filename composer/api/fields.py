"""Fields that several requests have."""

from typing import Any

from rest_framework import serializers

LARGEST_NUMBER = 2**31 - 1


class Form(serializers.Serializer[Any]):
    pass


class RuleText(serializers.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(trim_whitespace=False, **options)


class Revision(serializers.IntegerField):
    def __init__(self) -> None:
        explanation = "The revision that you read. If someone has changed it since, the answer is 409."
        super().__init__(required=False, min_value=0, max_value=LARGEST_NUMBER, help_text=explanation)


class Note(serializers.CharField):
    def __init__(self) -> None:
        super().__init__(default="", allow_blank=True)
