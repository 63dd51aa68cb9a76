"""/metrics for Prometheus. Workers write their figures to a shared folder, and any of them adds these up."""

import os

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, REGISTRY, CollectorRegistry, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector
from rest_framework.request import Request

from composer.api.base import ApiView


class Metrics(ApiView):
    @extend_schema(exclude=True)
    def get(self, request: Request) -> HttpResponse:
        registry = REGISTRY
        if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
            registry = CollectorRegistry()
            MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
        return HttpResponse(generate_latest(registry), CONTENT_TYPE_PLAIN_0_0_4)
