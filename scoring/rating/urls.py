from django.urls import include, path

from scoring.rating import desk_api, pages, rounds_api, team_pages

_pages = [
    path("desk/", pages.desk, name="desk"),
    path("desk/preview/<int:test>/<int:story>/", pages.card_preview, name="card-preview"),
    path("rounds/", pages.rounds, name="rounds"),
    path("rounds/new/", pages.new_round, name="new-round"),
    path("rounds/afresh/", team_pages.afresh, name="rate-afresh"),
    path("rounds/own-lock/", pages.lock_own_ratings, name="lock-own-ratings"),
    path("rounds/languages/", team_pages.languages, name="rater-languages"),
    path("rounds/<int:round>/hand-over/<int:rater>/", team_pages.hand_over, name="hand-over"),
    path("rounds/<int:round>/share/", team_pages.raise_overlap, name="raise-overlap"),
    path("rounds/<int:round>/close/", pages.close_round, name="close-round"),
    path("results/<int:test>/unblind/", pages.lift_blinding, name="lift-blinding"),
]

_api = [
    path("desk/", desk_api.Waiting.as_view(), name="api-desk"),
    path("desk/rated/", desk_api.Rated.as_view(), name="api-desk-rated"),
    path("desk/submissions/", desk_api.Submissions.as_view(), name="api-submissions"),
    path("rounds/", rounds_api.Rounds.as_view(), name="api-rounds"),
    path("rounds/afresh/", rounds_api.Afresh.as_view(), name="api-rate-afresh"),
    path("rounds/own-lock/", rounds_api.OwnLock.as_view(), name="api-lock-own-ratings"),
    path("rounds/languages/", rounds_api.Languages.as_view(), name="api-rater-languages"),
    path("rounds/<int:round>/hand-over/", rounds_api.HandOver.as_view(), name="api-hand-over"),
    path("rounds/<int:round>/overlap/", rounds_api.Overlap.as_view(), name="api-raise-overlap"),
    path("rounds/<int:round>/closing/", rounds_api.Closing.as_view(), name="api-close-round"),
    path("tests/<int:test>/unblinding/", rounds_api.Unblinding.as_view(), name="api-unblinding"),
]

urlpatterns = [
    path("studies/<slug:study>/", include(_pages)),
    path("api/v1/studies/<slug:study>/", include(_api)),
]
