"""A call as a test writes it: `Notify("late", 3)`, or `Notify` for any arguments."""

import re
from typing import Any

from engine.errors import InputError
from engine.facts.convert import shown
from engine.facts.json_text import dump_json, read_object

# As a result lists it. An expected one may lack "args".
type Call = dict[str, Any]

_CALL = re.compile(r"\s*([^\s()]+)\s*(?:\((.*)\)\s*)?", re.DOTALL)


def read_call(text: str) -> Call:
    if found := _CALL.fullmatch(text):
        if found[2] is None:
            return {"action": found[1]}
        listed = f"[{found[2]}]"
        try:
            arguments, end = read_object(listed)
        except InputError:
            end = 0
        if end == len(listed):
            return {"action": found[1], "args": arguments}
    raise InputError(f'{shown(text)} is not a call such as Notify("late", 3), with its arguments in JSON.')


def call_text(call: Call) -> str:
    arguments = f"({', '.join(map(dump_json, call['args']))})" if "args" in call else ""
    return f"{call['action']}{arguments}"
