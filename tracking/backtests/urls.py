from django.urls import path

from tracking.backtests import views

urlpatterns = [
    path("", views.index, name="backtests"),
    path("offer/", views.offer, name="backtest-offer"),
    path("<int:pk>/", views.show, name="backtest"),
    path("<int:pk>/cases/<int:case_pk>/", views.case, name="backtest-case"),
]
