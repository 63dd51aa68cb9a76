from django.conf import settings

from composer.models import Ruleset


def samples_for(ruleset: Ruleset) -> dict[str, str]:
    """The facts that come with an example, by name: each JSON file, and each folder of XML documents."""
    folder = settings.EXAMPLES / ruleset.slug
    samples: dict[str, str] = {}
    # NAME.input.json and the like belong to flows and tests.
    plain_json = [path for path in folder.glob("*.json") if len(path.suffixes) == 1]
    for path in sorted([*plain_json, *folder.glob("*/*.xml")]):
        name = (path.stem if path.parent == folder else path.parent.name).replace("-", " ")
        samples[name] = samples.get(name, "") + path.read_text(encoding="utf-8")
    return samples
