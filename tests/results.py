"""Help for comparing the results of runs."""


def without_nulls(value):
    """A null member equals a missing one."""
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value
