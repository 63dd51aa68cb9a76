"""Small files that would grow huge."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

_ENTITIES = "".join(f'<!ENTITY a{level + 1} "{f"&a{level};" * 10}">' for level in range(12))
ENTITY_BOMB = f'<!DOCTYPE Doc [<!ENTITY a0 "x">{_ENTITIES}]><Doc a="&a12;">&a12;</Doc>'


def zip_bomb():
    packed = BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 20 * 2**20)
    return packed.getvalue()
