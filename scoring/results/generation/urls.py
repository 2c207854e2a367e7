from django.urls import URLPattern, URLResolver, include, path

from scoring.results.generation import api, views

_pages = [
    path("", views.show_generation, name="generation"),
    path("ask/", views.ask_for_stories, name="ask-for-stories"),
    path("replies/<slug:reply>/", views.check_reply, name="generated-reply"),
    path("counts/", views.show_counts, name="generation-counts"),
    path("stories/", views.list_stories, name="generated-stories"),
    path("new-test/", views.new_test, name="adopt-stories"),
]

_api = [
    path("", api.Generations.as_view(), name="api-generations"),
    path("<int:test>/runs/", api.GenerationRuns.as_view(), name="api-ask-for-stories"),
    path("<int:test>/replies/", api.Replies.as_view(), name="api-generated-replies"),
    path("<int:test>/replies/<slug:reply>/", api.OneReply.as_view(), name="api-generated-reply"),
    path("<int:test>/counts/", api.Counts.as_view(), name="api-generation-counts"),
    path("<int:test>/stories/", api.Stories.as_view(), name="api-generated-stories"),
    path("<int:test>/export/", api.GenerationExport.as_view(), name="api-export-generation"),
    path("<int:test>/new-test/", api.NewTest.as_view(), name="api-adopt-stories"),
]

urlpatterns: list[URLPattern | URLResolver] = [
    path("studies/<slug:study>/tests/generate/", views.new_generation, name="new-generation"),
    path("studies/<slug:study>/tests/<int:test>/generation/", include(_pages)),
    path("api/v1/studies/<slug:study>/generations/", include(_api)),
]
