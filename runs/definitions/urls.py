from django.urls import include, path

from runs.definitions.pages import browsing

_pages = [
    path("", browsing.tests, name="tests"),
    path("library/", browsing.library_entry, name="library-test"),
    path("<int:test>/", browsing.test, name="test"),
    path("<int:test>/export/", browsing.export, name="export-test"),
]

urlpatterns = [path("studies/<slug:study>/tests/", include(_pages))]
