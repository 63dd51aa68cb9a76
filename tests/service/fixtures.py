"""Fixtures for every test: callers of the API, and PostgreSQL."""

import pytest

from tests.postgresql import new_database, running_cluster


@pytest.fixture
def api_as(db):
    """Makes a client that sends the token of a service account with the given role."""
    from rest_framework.test import APIClient

    from composer.tokens import services

    def api_as(role, rulesets=None, name=None):
        _, secret = services.issue(name or f"{role}-service", services.role_named(role), rulesets or ())
        return APIClient(headers={"Authorization": f"Bearer {secret}"})

    return api_as


@pytest.fixture
def api(api_as):
    return api_as("admin")


@pytest.fixture
def postgresql(postgresql_cluster):
    """The URL of a new, empty database."""
    return new_database(postgresql_cluster)


@pytest.fixture(scope="session")
def postgresql_cluster():
    with running_cluster() as cluster:
        yield cluster
