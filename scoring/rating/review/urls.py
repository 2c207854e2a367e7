from django.urls import include, path

from scoring.rating.review import api, views

_pages = [
    path("review/", views.questions, name="own-ratings"),
    path("review/<int:wording>/", views.question, name="own-question"),
    path("overruled/", views.overruled, name="overruled"),
    path("manual-changes/", views.changes, name="manual-changes"),
]

_api = [
    path("overruled/", api.Overruled.as_view(), name="api-overruled"),
    path("manual-changes/", api.ManualChanges.as_view(), name="api-manual-changes"),
]

urlpatterns = [
    path("studies/<slug:study>/desk/", include(_pages)),
    path("api/v1/studies/<slug:study>/desk/", include(_api)),
]
