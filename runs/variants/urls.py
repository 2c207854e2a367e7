from django.urls import include, path

from runs.variants import api, pages

_pages = [
    path("scenario/", pages.scenario, name="scenario"),
    path("scenario/remove/", pages.remove_scenario, name="remove-scenario"),
    path("modification/", pages.modification, name="modification"),
    path("modification/remove/", pages.remove_modification, name="remove-modification"),
    path("questions/", pages.design, name="experiment-questions"),
]

_api = [
    path("", api.ExperimentDetail.as_view(), name="api-experiment"),
    path("modifications/", api.Modifications.as_view(), name="api-modifications"),
    path(
        "modifications/<str:modification>/",
        api.ModificationDetail.as_view(),
        name="api-modification",
    ),
]

urlpatterns = [
    path("studies/<slug:study>/tests/new-experiment/", pages.new_experiment, name="new-experiment"),
    path("studies/<slug:study>/tests/<int:test>/", include(_pages)),
    path("api/v1/studies/<slug:study>/tests/<int:test>/experiment/", include(_api)),
    path(
        "api/v1/studies/<slug:study>/runs/<int:run>/follow-up/",
        api.FollowUps.as_view(),
        name="api-follow-up",
    ),
]
