"""Fields that several requests have."""

from datetime import datetime
from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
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


class VersionChoice(serializers.RegexField):
    default_error_messages = {"invalid": "Give a version's number, or draft."}

    def __init__(self, **options: Any) -> None:
        super().__init__(r"^([1-9][0-9]{0,8}|draft)$", required=False, **options)


class Moment(serializers.DateTimeField):
    """Keeps the offset that it is given, which decides what day it is."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, **options)

    def enforce_timezone(self, value: datetime) -> datetime:
        # Near the ends of the calendar, a change of time zone would overflow.
        if not 1 < value.year < 9999:
            self.fail("overflow")
        return value if value.tzinfo else super().enforce_timezone(value)


@extend_schema_field(OpenApiTypes.BINARY)
class Upload(serializers.FileField):
    def __init__(self, formats: str = "CSV, XLSX or JSON Lines.") -> None:
        super().__init__(max_length=255, help_text=formats)
