from django.urls import URLPattern, URLResolver, include, path

from runs.definitions import api, views

_story = [
    path("", views.edit_story, name="edit-story"),
    path("move/", views.move_story, name="move-story"),
    path("remove/", views.remove_story, name="remove-story"),
    path("history/", views.history, name="story-history"),
]

_test: list[URLPattern | URLResolver] = [
    path("settings/", views.settings, name="test-settings"),
    path("scheme/", views.scheme, name="test-scheme"),
    path("update/", views.import_test, name="update-test"),
    path("stories/new/", views.new_story, name="new-story"),
    path("stories/<int:story>/", include(_story)),
]

_pages: list[URLPattern | URLResolver] = [
    path("import/", views.import_test, name="import-test"),
    path("template/", views.template, name="test-template"),
    path("new/", views.new_test, name="new-test"),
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
