from django.urls import URLPattern, URLResolver, include, path

from scoring.results.api import choices, files, numbers, rows
from scoring.results.pages import browsing, comparing, configuring, printing, publishing

_of_a_test = [
    path("", browsing.test_results, name="test-results"),
    path("items/", browsing.item_results, name="item-results"),
    path("answers/", browsing.answers, name="result-answers"),
    path("figures/", browsing.figures, name="result-figures"),
    path("figures/<slug:figure>.<slug:format>", browsing.figure, name="result-figure"),
    path("compare/", comparing.compare, name="compare-results"),
    path("compare/save/", comparing.save_comparison, name="save-comparison"),
    path("compare/<int:comparison>/remove/", comparing.remove_comparison, name="remove-comparison"),
    path("exclusions/", configuring.exclusions, name="exclusions"),
    path("exclusions/<int:exclusion>/lift/", configuring.lift_exclusion, name="lift-exclusion"),
    path("norms/", configuring.test_norms, name="norms"),
    path("norms/instrument/", configuring.name_instrument, name="name-instrument"),
    path("norms/<int:norm>/remove/", configuring.remove_norm, name="remove-norm"),
    path("publish/", publishing.publish, name="publish-test"),
    path("files/", printing.start, name="start-test-printout"),
    path("<slug:table>.<slug:format>", publishing.export, name="export-test-table"),
]

_pages: list[URLPattern | URLResolver] = [
    path("", browsing.results, name="results"),
    path("figures/battery.<slug:format>", browsing.battery_figure, name="battery-figure"),
    path("sittings/<int:sitting>/", browsing.sitting_results, name="sitting-results"),
    path("publish/", publishing.publish, name="publish"),
    path("frozen/<int:snapshot>/delete/", publishing.delete_snapshot, name="delete-snapshot"),
    path("files/", printing.start, name="start-printout"),
    path("files/<int:printout>/", printing.printout, name="printout"),
    path("files/<int:printout>/<str:name>", printing.printout_file, name="printout-file"),
    path("<slug:table>.<slug:format>", publishing.export, name="export-table"),
    path("<int:test>/", include(_of_a_test)),
]

_api_of_a_test = [
    path("results/", numbers.Results.as_view(), name="api-results"),
    path("comparison/", numbers.Compare.as_view(), name="api-comparison"),
    path("figures/<slug:figure>/", files.Figure.as_view(), name="api-result-figure"),
    path("exclusions/", choices.Exclusions.as_view(), name="api-exclusions"),
    path("exclusions/<int:exclusion>/", choices.ExclusionDetail.as_view(), name="api-exclusion"),
    path("instrument/", choices.Instrument.as_view(), name="api-instrument"),
    path("norms/", choices.Norms.as_view(), name="api-norms"),
    path("norms/<int:norm>/", choices.NormDetail.as_view(), name="api-norm"),
    path("saved-comparisons/", choices.SavedComparisons.as_view(), name="api-saved-comparisons"),
    path(
        "saved-comparisons/<int:comparison>/",
        choices.SavedComparisonDetail.as_view(),
        name="api-saved-comparison",
    ),
]

_api: list[URLPattern | URLResolver] = [
    path("totals/", numbers.Totals.as_view(), name="api-totals"),
    path("tables/", rows.Tables.as_view(), name="api-tables"),
    path("tables/<slug:table>/", rows.Rows.as_view(), name="api-table-rows"),
    path("exports/<slug:table>/", files.Export.as_view(), name="api-export"),
    path("report/", files.Report.as_view(), name="api-report"),
    path("bundle/", files.Bundle.as_view(), name="api-bundle"),
    path("snapshots/", choices.Snapshots.as_view(), name="api-snapshots"),
    path("snapshots/<int:snapshot>/", choices.SnapshotDetail.as_view(), name="api-snapshot"),
    path("tests/<int:test>/", include(_api_of_a_test)),
]

urlpatterns = [
    path("studies/<slug:study>/results/", include(_pages)),
    path("api/v1/studies/<slug:study>/", include(_api)),
]
