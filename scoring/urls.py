from django.urls import include, path

urlpatterns = [
    path("", include("scoring.results.urls")),
    path("", include("scoring.rating.urls")),
    path("", include("scoring.calibration.urls")),
    path("", include("scoring.reviewing.urls")),
    path("", include("scoring.blinding.urls")),
    path("", include("scoring.adjudication.urls")),
    path("", include("scoring.agreement.urls")),
    path("", include("scoring.assist.urls")),
    path("", include("scoring.assist.machines.urls")),
    path("", include("scoring.scalpel.urls")),
    path("", include("scoring.generation.urls")),
]
