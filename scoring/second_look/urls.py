from django.urls import include, path

from scoring.second_look import api, views

_api = [
    path("", api.SecondLook.as_view(), name="api-second-look"),
    path("doubts/", api.Doubts.as_view(), name="api-doubts"),
    path("sending/", api.DoubtSending.as_view(), name="api-send-doubts"),
]

urlpatterns = [
    path(
        "studies/<slug:study>/machine-help/tests/<int:test>/second-look/",
        views.second_look,
        name="second-look",
    ),
    path("api/v1/studies/<slug:study>/tests/<int:test>/second-look/", include(_api)),
]
