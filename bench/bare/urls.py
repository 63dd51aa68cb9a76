from django.urls import include, path
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from bench.bare.models import Row


class Insert(APIView):
    def post(self, request: Request) -> Response:
        return Response({"id": Row.objects.create(text="".join(request.data)).pk})


urlpatterns = [path("bare/", Insert.as_view()), path("", include("rulewright.urls"))]
