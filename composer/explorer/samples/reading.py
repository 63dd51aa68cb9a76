from collections.abc import Iterable

from composer.explorer.samples.instances import add_document, add_json
from composer.explorer.samples.shapes import Key, Samples
from engine.errors import InputError
from engine.facts.files import Input

_SCHEMA = "{http://www.w3.org/2001/XMLSchema}schema"


def read_samples(inputs: Iterable[Input], type_name: str = "") -> Samples:
    """With a `type_name`, JSON is one fact of that type or a list of them; otherwise a whole input."""
    samples, schemas = Samples(), []
    for given in inputs:
        if isinstance(given, dict):
            is_list = given.keys() == {""}
            if is_list and not type_name:
                raise InputError("This JSON is a list, so give a type name for its items.")
            shape = samples.json.child(Key(type_name)) if type_name else samples.json
            add_json(shape, given[""] if is_list else given)
        elif given.getroot().tag == _SCHEMA:
            schemas.append(given.getroot())
        else:
            add_document(samples, given.getroot())
    if schemas:
        # Loading xmlschema would slow every start of the server.
        from composer.explorer.samples.schemas import add_schemas

        add_schemas(samples, schemas)
    return samples
