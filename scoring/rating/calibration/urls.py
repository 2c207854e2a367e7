from django.urls import URLPattern, URLResolver, include, path

from scoring.rating.calibration import api, views

_pages = [
    path("rounds/calibration/", views.list_calibrations, name="calibrations"),
    path("rounds/calibration/<int:calibration>/", views.calibration, name="calibration"),
    path(
        "rounds/calibration/<int:calibration>/blank.xlsx", views.download_blank, name="blank-cards"
    ),
    path("desk/practice/<int:calibration>/", views.practice, name="practice"),
]

_practice_api = [
    path("", api.OwnPractices.as_view(), name="api-practice"),
    path("<int:calibration>/ratings/", api.PracticeRatings.as_view(), name="api-practice-ratings"),
    path("<int:calibration>/attempts/", api.PracticeAttempts.as_view(), name="api-attempts"),
]

_api: list[URLPattern | URLResolver] = [
    path("calibrations/", api.StudyCalibrations.as_view(), name="api-calibrations"),
    path(
        "calibrations/<int:calibration>/opening/",
        api.CalibrationOpening.as_view(),
        name="api-calibration-opening",
    ),
    path("desk/practice/", include(_practice_api)),
]

urlpatterns = [
    path("studies/<slug:study>/", include(_pages)),
    path("api/v1/studies/<slug:study>/", include(_api)),
]
