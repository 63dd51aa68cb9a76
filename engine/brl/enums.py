"""An enum constant is a .NET BinaryFormatter stream. Only that one shape is read: nothing is deserialised."""

import re
import struct
from base64 import b64decode, b64encode

from engine.brl.elements import NotUnderstood

_HEADER = b"\x00\x01\x00\x00\x00\xff\xff\xff\xff\x01\x00\x00\x00\x00\x00\x00\x00"
_ONE_MEMBER = b"\x01\x00\x00\x00\x07value__\x00"
_LIBRARY = b"\x02\x00\x00\x00"
_END = b"\x0b"
# By the stream's code for the underlying type.
_LAYOUTS = {2: "<B", 7: "<h", 8: "<i", 9: "<q", 10: "<b", 14: "<H", 15: "<I", 16: "<Q"}
_ENDING = re.compile(re.escape(_ONE_MEMBER) + rb"(.)(.{1,12})\x0b\Z", re.DOTALL)


def enum_number(encoded: str) -> int:
    try:
        found = _ENDING.search(b64decode(encoded))
    except ValueError:
        found = None
    if found and (layout := _LAYOUTS.get(found[1][0])) and len(found[2]) >= struct.calcsize(layout):
        return int(struct.unpack(layout, found[2][-struct.calcsize(layout) :])[0])
    raise NotUnderstood("A constant is a serialised .NET object that is no enum")


def enum_stream(type_name: str, assembly: str, value: int) -> str:
    code = 8 if -(2**31) <= value < 2**31 else 9 if value < 2**63 else 16
    library = b"\x0c" + _LIBRARY + _counted(assembly)
    record = b"\x05\x01\x00\x00\x00" + _counted(type_name) + _ONE_MEMBER + bytes([code]) + _LIBRARY
    return b64encode(_HEADER + library + record + struct.pack(_LAYOUTS[code], value) + _END).decode()


def _counted(text: str) -> bytes:
    """After its length, which takes seven bits to a byte."""
    encoded = text.encode()
    length, prefix = len(encoded), b""
    while length > 127:
        length, low = divmod(length, 128)
        prefix += bytes([low + 128])
    return prefix + bytes([length]) + encoded
