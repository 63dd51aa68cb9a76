"""Small files that would grow huge."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook

_ENTITIES = "".join(f'<!ENTITY a{level + 1} "{f"&a{level};" * 10}">' for level in range(12))
ENTITY_BOMB = f'<!DOCTYPE Doc [<!ENTITY a0 "x">{_ENTITIES}]><Doc a="&a12;">&a12;</Doc>'


def sparse_workbook():
    """Each row has one empty cell, in the last column."""
    book, packed = Workbook(), BytesIO()
    book.active.append(["V"])
    for row in range(2, 500):
        book.active.cell(row, 16_384).number_format = "0"
    book.save(packed)
    return packed.getvalue()


def zip_bomb():
    packed = BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 20 * 2**20)
    return packed.getvalue()
