"""Writes that share a transaction do not share a failure."""

from threading import Barrier

from django.contrib.auth.models import Group
from django.db import IntegrityError, connections

from composer.sql import Sql
from tests.service.deployment import together
from tracking.group_commit import commit


def test_each_write_is_made_once_and_a_failure_reaches_only_its_caller(transactional_db):
    start = Barrier(12, timeout=60)

    def work(client):
        outcomes = []
        for turn in range(10):
            # A third of the clients write one name twice.
            names = [f"w{client}-{turn}"] * (2 if client % 3 == 0 else 1)
            start.wait()
            try:
                commit(Sql(), lambda sql, names=names: [Group.objects.create(name=name) for name in names])
            except IntegrityError:
                outcomes.append(None)
            else:
                outcomes.append(Group.objects.get(name=names[0]).name)
        connections.close_all()
        return outcomes

    expected = [[f"w{client}-{turn}" if client % 3 else None for turn in range(10)] for client in range(12)]
    assert together(12, work) == expected
    assert Group.objects.filter(name__startswith="w").count() == 80
