from django.urls import URLPattern, URLResolver, include, path

from runs import api, pages

_runs = [
    path("", pages.list_runs, name="runs"),
    path("<int:run>/", pages.show_run, name="run"),
    path("<int:run>/edit/", pages.edit_run, name="edit-run"),
    path("<int:run>/delete/", pages.delete_run, name="delete-run"),
    path("<int:run>/sittings/", pages.list_sittings, name="sittings"),
    path("<int:run>/sittings/<int:sitting>/", pages.show_sitting, name="sitting"),
]

_runs_api = [
    path("", api.Runs.as_view(), name="api-runs"),
    path("<int:run>/", api.OneRun.as_view(), name="api-run"),
    path("<int:run>/sittings/", api.Sittings.as_view(), name="api-sittings"),
    path("<int:run>/responses/", api.Responses.as_view(), name="api-responses"),
]

urlpatterns: list[URLPattern | URLResolver] = [
    path("", include("runs.definitions.urls")),
    path("", include("runs.variants.urls")),
    path("studies/<slug:study>/runs/", include(_runs)),
    path("api/v1/studies/<slug:study>/runs/", include(_runs_api)),
    path("", include("runs.uploads.urls")),
    path("", include("runs.llm.urls")),
    path("", include("runs.portal.urls")),
]
