from django.urls import include, path

from scoring.rating import api, views

_pages = [
    path("desk/", views.desk, name="desk"),
    path("desk/preview/<int:test>/<int:story>/", views.card_preview, name="card-preview"),
    path("desk/guesses/", views.guess, name="guesses"),
    path("rounds/", views.rounds, name="rounds"),
    path("rounds/new/", views.new_round, name="new-round"),
    path("rounds/afresh/", views.afresh, name="rate-afresh"),
    path("rounds/own-lock/", views.lock_own_ratings, name="lock-own-ratings"),
    path("rounds/languages/", views.languages, name="rater-languages"),
    path("rounds/<int:round>/hand-over/<int:rater>/", views.hand_over, name="hand-over"),
    path("rounds/<int:round>/share/", views.raise_overlap, name="raise-overlap"),
    path("rounds/<int:round>/close/", views.close_round, name="close-round"),
    path("results/<int:test>/unblind/", views.lift_blinding, name="lift-blinding"),
]

_api = [
    path("desk/", api.WaitingCards.as_view(), name="api-desk"),
    path("desk/rated/", api.RatedCards.as_view(), name="api-desk-rated"),
    path("desk/submissions/", api.Submissions.as_view(), name="api-submissions"),
    path("desk/guesses/", api.Guesses.as_view(), name="api-guesses"),
    path("rounds/giveaways/", api.Giveaways.as_view(), name="api-giveaways"),
    path("rounds/", api.Rounds.as_view(), name="api-rounds"),
    path("rounds/afresh/", api.Afresh.as_view(), name="api-rate-afresh"),
    path("rounds/own-lock/", api.OwnLock.as_view(), name="api-lock-own-ratings"),
    path("rounds/languages/", api.Languages.as_view(), name="api-rater-languages"),
    path("rounds/<int:round>/hand-over/", api.HandOver.as_view(), name="api-hand-over"),
    path("rounds/<int:round>/overlap/", api.Overlap.as_view(), name="api-raise-overlap"),
    path("rounds/<int:round>/closing/", api.Closing.as_view(), name="api-close-round"),
    path("tests/<int:test>/unblinding/", api.BlindingLift.as_view(), name="api-unblinding"),
]

urlpatterns = [
    path("studies/<slug:study>/", include(_pages)),
    path("api/v1/studies/<slug:study>/", include(_api)),
]
