from django.urls import include, path

from runs.experiments import api, views

_pages = [
    path("scenario/", views.scenario, name="scenario"),
    path("scenario/remove/", views.remove_scenario, name="remove-scenario"),
    path("modification/", views.modification, name="modification"),
    path("modification/remove/", views.remove_modification, name="remove-modification"),
    path("questions/", views.design, name="experiment-questions"),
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
    path("studies/<slug:study>/tests/new-experiment/", views.new_experiment, name="new-experiment"),
    path("studies/<slug:study>/tests/<int:test>/", include(_pages)),
    path("api/v1/studies/<slug:study>/tests/<int:test>/experiment/", include(_api)),
    path(
        "api/v1/studies/<slug:study>/runs/<int:run>/follow-up/",
        api.RunFollowUp.as_view(),
        name="api-follow-up",
    ),
]
