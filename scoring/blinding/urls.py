from django.urls import include, path

from scoring.blinding import api, pages

_pages = [
    path("agreement/<int:test>/blinding/", pages.check, name="blinding-check"),
    path("desk/guesses/", pages.guess, name="guesses"),
]

_api = [
    path("rounds/giveaways/", api.Giveaways.as_view(), name="api-giveaways"),
    path("agreement/<int:test>/blinding/", api.BlindingCheck.as_view(), name="api-blinding-check"),
    path("desk/guesses/", api.Guesses.as_view(), name="api-guesses"),
]

urlpatterns = [
    path("studies/<slug:study>/", include(_pages)),
    path("api/v1/studies/<slug:study>/", include(_api)),
]
