"""What a server accepts. Each field is set by RULEWRIGHT_MAX_ and its name: see docs/limits.md."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Self

from django.core.exceptions import ImproperlyConfigured

from engine.facts.json_text import MAX_DEPTH, MAX_DIGITS


@dataclass(frozen=True)
class ServerLimits:
    body_bytes: int = 16 * 2**20
    rules: int = 20_000
    depth: int = field(default=MAX_DEPTH, metadata={"ceiling": MAX_DEPTH})
    digits: int = field(default=100, metadata={"ceiling": MAX_DIGITS})
    text_length: int = 1_000_000
    facts: int = 500_000
    run_megabytes: int = 1024
    run_seconds: float = 10.0
    batch_inputs: int = 1000
    batch_seconds: float = 60.0
    job_threads: int = 50
    lease_seconds: float = 10.0

    @classmethod
    def read(cls, environment: Mapping[str, str]) -> Self:
        chosen = {}
        for limit in fields(cls):
            name, ceiling = variable_of(limit.name), limit.metadata.get("ceiling", 10**12)
            if text := environment.get(name):
                number = float if limit.type is float else int
                try:
                    chosen[limit.name] = number(text)
                except ValueError:
                    chosen[limit.name] = 0
                if not 0 < chosen[limit.name] <= ceiling:
                    kind = "a number" if number is float else "a whole number"
                    raise ImproperlyConfigured(
                        f"{name} must be {kind} above 0, up to {ceiling}, not {text!r}."
                    )
        return cls(**chosen)  # type: ignore[arg-type]


def variable_of(limit: str) -> str:
    return f"RULEWRIGHT_MAX_{limit.upper()}"
