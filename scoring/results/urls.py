from django.urls import URLPattern, URLResolver, include, path

from scoring.results import api, views

_of_a_test = [
    path("", views.test_results, name="test-results"),
    path("items/", views.item_results, name="item-results"),
    path("answers/", views.answers, name="result-answers"),
    path("figures/", views.list_figures, name="result-figures"),
    path("figures/<slug:figure>.<slug:format>", views.figure, name="result-figure"),
    path("compare/", views.compare, name="compare-results"),
    path("compare/save/", views.save_comparison, name="save-comparison"),
    path("compare/<int:comparison>/remove/", views.remove_comparison, name="remove-comparison"),
    path("exclusions/", views.list_exclusions, name="exclusions"),
    path("exclusions/<int:exclusion>/lift/", views.lift_exclusion, name="lift-exclusion"),
    path("norms/", views.test_norms, name="norms"),
    path("norms/instrument/", views.name_instrument, name="name-instrument"),
    path("norms/<int:norm>/remove/", views.remove_norm, name="remove-norm"),
]

_pages: list[URLPattern | URLResolver] = [
    path("", views.study_results, name="results"),
    path("figures/<slug:figure>.<slug:format>", views.study_figure, name="study-figure"),
    path("sittings/<int:sitting>/", views.sitting_results, name="sitting-results"),
    path("<int:test>/", include(_of_a_test)),
]

_api_of_a_test = [
    path("results/", api.ResultsByGroup.as_view(), name="api-results"),
    path("comparison/", api.Compare.as_view(), name="api-comparison"),
    path("figures/<slug:figure>/", api.ResultFigure.as_view(), name="api-result-figure"),
    path("exclusions/", api.Exclusions.as_view(), name="api-exclusions"),
    path("exclusions/<int:exclusion>/", api.ExclusionDetail.as_view(), name="api-exclusion"),
    path("instrument/", api.InstrumentOfTest.as_view(), name="api-instrument"),
    path("norms/", api.Norms.as_view(), name="api-norms"),
    path("norms/<int:norm>/", api.NormDetail.as_view(), name="api-norm"),
    path("saved-comparisons/", api.SavedComparisons.as_view(), name="api-saved-comparisons"),
    path(
        "saved-comparisons/<int:comparison>/",
        api.SavedComparisonDetail.as_view(),
        name="api-saved-comparison",
    ),
]

_api: list[URLPattern | URLResolver] = [
    path("totals/", api.Totals.as_view(), name="api-totals"),
    path("figures/<slug:figure>/", api.StudyFigure.as_view(), name="api-study-figure"),
    path("tables/", api.Tables.as_view(), name="api-tables"),
    path("tables/<slug:table>/", api.Rows.as_view(), name="api-table-rows"),
    path("tests/<int:test>/", include(_api_of_a_test)),
]

urlpatterns = [
    path("studies/<slug:study>/results/", include(_pages)),
    path("api/v1/studies/<slug:study>/", include(_api)),
    path("", include("scoring.results.analyses.urls")),
    path("", include("scoring.results.exclusion_rules.urls")),
    path("", include("scoring.results.labels.urls")),
    path("", include("scoring.results.people.urls")),
    path("", include("scoring.results.plan.urls")),
]
