from django.urls import include, path

from scoring.reviewing import api, pages

_pages = [
    path("review/", pages.questions, name="own-ratings"),
    path("review/<int:wording>/", pages.question, name="own-question"),
    path("overruled/", pages.overruled, name="overruled"),
    path("manual-changes/", pages.changes, name="manual-changes"),
]

_api = [
    path("overruled/", api.Overruled.as_view(), name="api-overruled"),
    path("manual-changes/", api.ManualChanges.as_view(), name="api-manual-changes"),
]

urlpatterns = [
    path("studies/<slug:study>/desk/", include(_pages)),
    path("api/v1/studies/<slug:study>/desk/", include(_api)),
]
