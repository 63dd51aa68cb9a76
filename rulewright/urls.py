from django.contrib import admin
from django.contrib.auth import views as accounts
from django.urls import include, path

from rulewright import views
from rulewright.operations.metrics import Metrics

urlpatterns = [
    path("healthz", views.health, name="health"),
    path("metrics", Metrics.as_view(), name="metrics"),
    path("api/", include("rulewright.api")),
    path("tokens/", include("composer.tokens.urls")),
    path("setup/<str:token>/", views.first_administrator, name="setup"),
    path("sign-in/", accounts.LoginView.as_view(), name="sign-in"),
    path("sign-out/", accounts.LogoutView.as_view(), name="sign-out"),
    path("password/", views.PasswordChange.as_view(), name="password"),
    path("admin/", admin.site.urls),
    path("", include("composer.urls")),
    path("", include("composer.flows.urls")),
    path("", include("tracking.urls")),
    path("", include("tracking.flows.urls")),
]
