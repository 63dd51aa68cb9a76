"""Tokens. All of this takes an administrator, or a stolen token could make itself a successor."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from composer.api.base import ApiView, one
from composer.api.fields import Form
from composer.services.errors import Refused
from composer.tokens import services
from composer.tokens.models import Token

TAG = ["Tokens"]
MOST_RULESETS = 1000


class TokenShape(serializers.ModelSerializer[Token]):
    account = serializers.CharField(source="account.username")
    role = serializers.CharField(source="role.name")
    rulesets = serializers.SerializerMethodField(help_text="Null if it reaches them all.")

    class Meta:
        model = Token
        ref_name = "Token"
        fields = [
            *("id", "account", "role", "rulesets", "note", "hint"),
            *("created_at", "created_by", "last_used_on", "revoked_at", "revoked_by"),
        ]

    def get_rulesets(self, token: Token) -> list[str] | None:
        return token.slugs or None


class IssuedToken(Form):
    secret = serializers.CharField(help_text="What to send after Bearer. It is never given again.")
    token = TokenShape()


class NewToken(Form):
    account = serializers.CharField(
        max_length=150, required=False, help_text="A service account, which may be new. By default, yours."
    )
    role = serializers.CharField(max_length=150, help_text="Such as `runner`.")
    rulesets = serializers.ListField(
        child=serializers.SlugField(max_length=80),
        required=False,
        allow_empty=False,
        max_length=MOST_RULESETS,
        help_text="The slugs of the only rulesets and flows that it reaches. Leave it out for all.",
    )
    note = serializers.CharField(max_length=200, default="", allow_blank=True)

    def validate_role(self, name: str) -> object:
        try:
            return services.role_named(name)
        except Refused as refusal:
            raise serializers.ValidationError(str(refusal)) from None


class _TokensView(ApiView):
    reads = writes = services.MANAGE_TOKENS

    def token(self, pk: int) -> Token:
        return one(services.visible_to(self.user).filter(pk=pk), f"token {pk}")


class Tokens(_TokensView):
    @extend_schema(summary="List tokens", responses=TokenShape(many=True), tags=TAG)
    def get(self, request: Request) -> Response:
        return self.page(services.visible_to(self.user), TokenShape)

    @extend_schema(summary="Create a token", request=NewToken, responses={201: IssuedToken}, tags=TAG)
    def post(self, request: Request) -> Response:
        """It goes on working if the token that made it is revoked."""
        given = self.valid(NewToken)
        token, secret = services.issue(given.pop("account", self.user.get_username()), by=self.user, **given)
        issued = IssuedToken({"secret": secret, "token": token})
        return Response(issued.data, 201, headers={"Cache-Control": "no-store"})


class OneToken(_TokensView):
    @extend_schema(summary="Read a token", responses=TokenShape, tags=TAG)
    def get(self, request: Request, pk: int) -> Response:
        return Response(TokenShape(self.token(pk)).data)


class Revoke(_TokensView):
    @extend_schema(summary="Revoke a token", request=None, responses=TokenShape, tags=TAG)
    def post(self, request: Request, pk: int) -> Response:
        token = self.token(pk)
        services.revoke(token, self.user)
        token.refresh_from_db()
        return Response(TokenShape(token).data)


urlpatterns = [
    path("", Tokens.as_view(), name="tokens"),
    path("<int:pk>/", OneToken.as_view(), name="token"),
    path("<int:pk>/revoke/", Revoke.as_view(), name="revoke-token"),
]
