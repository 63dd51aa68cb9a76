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
    """Makes the groups that are missing. One that exists keeps what an administrator made of it."""
    granted = {
        role: Permission.objects.filter(
            content_type__app_label="composer", codename__in=[name.partition(".")[2] for name in names]
        )
        for role, names in ROLES.items()
    }
    for role, permissions in {**granted, "admin": Permission.objects.all()}.items():
        group, created = Group.objects.get_or_create(name=role)
        if created:
            group.permissions.set(permissions)
