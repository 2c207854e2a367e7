from django.urls import URLPattern, URLResolver, include, path

from scoring.machine_raters import api, views

_pages = [
    path("tests/<int:test>/raters/", views.machine_raters, name="machine-raters"),
    path("tests/<int:test>/raters/new/", views.new_machine_rater, name="new-machine-rater"),
    path("raters/<int:machine_rater>/", views.machine_rater_page, name="machine-rater"),
]

_of_test = [
    path("machine-raters/", api.MachineRaters.as_view(), name="api-machine-raters"),
    path("machine-raters/estimate/", api.Estimates.as_view(), name="api-machine-rater-estimate"),
    path("machine-agreement/", api.Kappas.as_view(), name="api-machine-agreement"),
]

_api: list[URLPattern | URLResolver] = [
    path("tests/<int:test>/", include(_of_test)),
    path(
        "machine-raters/<int:machine_rater>/",
        api.OneMachineRater.as_view(),
        name="api-machine-rater",
    ),
    path(
        "machine-raters/<int:machine_rater>/verdicts/",
        api.MachineRaterVerdicts.as_view(),
        name="api-verdicts",
    ),
]

urlpatterns = [
    path("studies/<slug:study>/machine-help/", include(_pages)),
    path("api/v1/studies/<slug:study>/", include(_api)),
]
