from django.urls import URLPattern, URLResolver, include, path

from runs.definitions import api
from runs.definitions.pages import browsing, configuring, uploading, writing

_story = [
    path("", writing.edit_story, name="edit-story"),
    path("move/", writing.move_story, name="move-story"),
    path("remove/", writing.remove_story, name="remove-story"),
    path("history/", writing.history, name="story-history"),
    path("preview/", browsing.preview, name="story-preview"),
]

_test: list[URLPattern | URLResolver] = [
    path("", browsing.test, name="test"),
    path("settings/", configuring.settings, name="test-settings"),
    path("scheme/", configuring.scheme, name="test-scheme"),
    path("export/", browsing.export, name="export-test"),
    path("update/", uploading.import_test, name="update-test"),
    path("delete/", browsing.delete, name="delete-test"),
    path("stories/new/", writing.new_story, name="new-story"),
    path("stories/<int:story>/", include(_story)),
]

_pages: list[URLPattern | URLResolver] = [
    path("", browsing.tests, name="tests"),
    path("library/", browsing.library_entry, name="library-test"),
    path("import/", uploading.import_test, name="import-test"),
    path("template/", uploading.template, name="test-template"),
    path("new/", writing.new_test, name="new-test"),
    path("<int:test>/", include(_test)),
]

_api = [
    path("", api.Tests.as_view(), name="api-tests"),
    path("import/", api.TestImport.as_view(), name="api-import-test"),
    path("<int:test>/", api.TestDetail.as_view(), name="api-test"),
    path("<int:test>/export/", api.TestExport.as_view(), name="api-export-test"),
    path(
        "<int:test>/stories/<path:story_id>/history/",
        api.StoryHistory.as_view(),
        name="api-story-history",
    ),
]

urlpatterns = [
    path("studies/<slug:study>/tests/", include(_pages)),
    path("api/v1/studies/<slug:study>/tests/", include(_api)),
    path("api/v1/library/", api.Library.as_view(), name="api-library"),
    path("api/v1/schemes/", api.Schemes.as_view(), name="api-schemes"),
]
