from django.urls import URLPattern, URLResolver, include, path

from scoring.adjudication import api as adjudication_api
from scoring.adjudication import pages as adjudication
from scoring.agreement import api as agreement_api
from scoring.agreement import pages as agreement
from scoring.rating import desk_api, rounds_api
from scoring.rating import pages as rating
from scoring.results import api as results_api
from scoring.results import pages as results

_test_results = [
    path("", results.test_results, name="test-results"),
    path("unblind/", rating.lift_blinding, name="lift-blinding"),
    path("exclusions/", results.exclusions, name="exclusions"),
    path("exclusions/<int:exclusion>/lift/", results.lift_exclusion, name="lift-exclusion"),
    path("<slug:table>.<slug:format>", results.export, name="export-test-table"),
]

_pages: list[URLPattern | URLResolver] = [
    path("desk/", rating.desk, name="desk"),
    path("desk/preview/<int:test>/<int:story>/", rating.card_preview, name="card-preview"),
    path("rounds/", rating.rounds, name="rounds"),
    path("rounds/new/", rating.new_round, name="new-round"),
    path("rounds/<int:round>/hand-over/<int:rater>/", rating.hand_over, name="hand-over"),
    path("agreement/", agreement.agreement, name="agreement"),
    path("agreement/imported/", agreement.imported, name="imported-agreement"),
    path("adjudication/", adjudication.queue, name="adjudication"),
    path("adjudication/flags/", adjudication.flags, name="flags"),
    path("adjudication/next/", adjudication.open_next, name="next-case"),
    path("adjudication/<uuid:card>/", adjudication.case, name="case"),
    path("adjudication/<uuid:card>/open/", adjudication.open_case, name="open-case"),
    path("results/", results.results, name="results"),
    path("results/<slug:table>.<slug:format>", results.export, name="export-table"),
    path("results/sittings/<int:sitting>/", results.sitting_results, name="sitting-results"),
    path("results/<int:test>/", include(_test_results)),
]

_api = [
    path("desk/", desk_api.Waiting.as_view(), name="api-desk"),
    path("desk/rated/", desk_api.Rated.as_view(), name="api-desk-rated"),
    path("desk/submissions/", desk_api.Submissions.as_view(), name="api-submissions"),
    path("rounds/", rounds_api.Rounds.as_view(), name="api-rounds"),
    path("agreement/", agreement_api.StudyAgreement.as_view(), name="api-agreement"),
    path("adjudication/next/", adjudication_api.NextCase.as_view(), name="api-next-case"),
    path(
        "adjudication/<uuid:card>/decisions/",
        adjudication_api.Decisions.as_view(),
        name="api-decisions",
    ),
    path("totals/", results_api.Totals.as_view(), name="api-totals"),
    path("exports/<slug:table>/", results_api.Export.as_view(), name="api-export"),
    path("tests/<int:test>/unblinding/", rounds_api.Unblinding.as_view(), name="api-unblinding"),
    path("tests/<int:test>/exclusions/", results_api.Exclusions.as_view(), name="api-exclusions"),
    path(
        "tests/<int:test>/exclusions/<int:exclusion>/",
        results_api.ExclusionDetail.as_view(),
        name="api-exclusion",
    ),
]

urlpatterns = [
    path("studies/<slug:study>/", include(_pages)),
    path("api/v1/studies/<slug:study>/", include(_api)),
]
