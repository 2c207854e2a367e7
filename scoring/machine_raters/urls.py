from django.urls import URLPattern, URLResolver, include, path

from scoring.machine_raters import api, views

_pages = [
    path("tests/<int:test>/second-look/", views.second_look, name="second-look"),
    path("tests/<int:test>/raters/", views.machine_raters, name="machine-raters"),
    path("tests/<int:test>/raters/new/", views.new_judge, name="new-machine-rater"),
    path("raters/<int:judge>/", views.judge_page, name="machine-rater"),
]

_of_test = [
    path("second-look/", api.SecondLook.as_view(), name="api-second-look"),
    path("second-look/doubts/", api.Doubts.as_view(), name="api-doubts"),
    path("second-look/sending/", api.Sending.as_view(), name="api-send-doubts"),
    path("machine-raters/", api.JudgeList.as_view(), name="api-machine-raters"),
    path("machine-raters/estimate/", api.Estimates.as_view(), name="api-machine-rater-estimate"),
    path("machine-agreement/", api.Kappas.as_view(), name="api-machine-agreement"),
]

_api: list[URLPattern | URLResolver] = [
    path("tests/<int:test>/", include(_of_test)),
    path("machine-raters/<int:judge>/", api.JudgeDetail.as_view(), name="api-machine-rater"),
    path("machine-raters/<int:judge>/verdicts/", api.JudgeVerdicts.as_view(), name="api-verdicts"),
]

urlpatterns = [
    path("studies/<slug:study>/machine-help/", include(_pages)),
    path("api/v1/studies/<slug:study>/", include(_api)),
]
