from django.urls import include, path

from scoring.machine_help import api, views

_pages = [
    path("", views.machine_help, name="machine-help"),
    path("matching/<int:test>/", views.key_matching, name="key-matching"),
    path("markers/", views.marker_words, name="marker-words"),
    path("markers/<int:test>/", views.marker_differences, name="marker-differences"),
]

_of_test = [
    path("matching/", api.KeyMatching.as_view(), name="api-key-matching"),
    path("matching/preview/", api.MatchingPreview.as_view(), name="api-matching-preview"),
    path("matching/audit/", api.MatchingAudits.as_view(), name="api-matching-audit"),
    path("markers/", api.MarkerDifferences.as_view(), name="api-marker-differences"),
]

urlpatterns = [
    path("studies/<slug:study>/machine-help/", include(_pages)),
    path("api/v1/studies/<slug:study>/markers/", api.MarkerWords.as_view(), name="api-markers"),
    path("api/v1/studies/<slug:study>/tests/<int:test>/", include(_of_test)),
]
