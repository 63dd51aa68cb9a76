"""The groups that every installation starts with."""

from typing import Any

from django.contrib.auth.models import Group, Permission

from composer.access import Can

_VIEWER = [Can.VIEW]
_RUNNER = [*_VIEWER, Can.RUN]
_AUTHOR = [*_RUNNER, Can.CREATE, Can.EDIT]
_PUBLISHER = [*_AUTHOR, Can.PUBLISH]
ROLES = {"viewer": _VIEWER, "runner": _RUNNER, "author": _AUTHOR, "publisher": _PUBLISHER}


def create_roles(**signal: Any) -> None:
    """Makes the groups that are missing. Only `admin` is set again, to gain what an upgrade adds."""
    for role, names in ROLES.items():
        group, created = Group.objects.get_or_create(name=role)
        if created:
            codenames = [name.partition(".")[2] for name in names]
            group.permissions.set(Permission.objects.filter(codename__in=codenames))
    Group.objects.get_or_create(name="admin")[0].permissions.set(Permission.objects.all())
