from django.urls import include, path

from scoring.adjudication import api, pages, rater_pages, recheck_pages

_pages = [
    path("adjudication/", pages.queue, name="adjudication"),
    path("adjudication/flags/", pages.flags, name="flags"),
    path("adjudication/next/", pages.open_next, name="next-case"),
    path("adjudication/refer/", pages.refer, name="refer-cases"),
    path("adjudication/second-look/", recheck_pages.first, name="rechecks"),
    path("adjudication/second-look/<uuid:recheck>/", recheck_pages.recheck, name="recheck"),
    path("adjudication/<uuid:card>/", pages.case, name="case"),
    path("adjudication/<uuid:card>/open/", pages.open_case, name="open-case"),
    path("desk/differences/", rater_pages.differences, name="differences"),
    path("desk/differences/<uuid:card>/", rater_pages.difference, name="difference"),
]

_api = [
    path("adjudication/next/", api.NextCase.as_view(), name="api-next-case"),
    path("adjudication/flags/", api.Flags.as_view(), name="api-flags"),
    path("adjudication/flags/<uuid:flag>/", api.FlagDismissal.as_view(), name="api-flag"),
    path("adjudication/referrals/", api.Referrals.as_view(), name="api-referrals"),
    path("adjudication/second-look/", api.Rechecks.as_view(), name="api-rechecks"),
    path(
        "adjudication/second-look/<uuid:recheck>/values/",
        api.RecheckValues.as_view(),
        name="api-recheck-values",
    ),
    path("adjudication/<uuid:card>/", api.CaseDetail.as_view(), name="api-case"),
    path("adjudication/<uuid:card>/decisions/", api.Decisions.as_view(), name="api-decisions"),
    path("adjudication/<uuid:card>/reopening/", api.Reopening.as_view(), name="api-reopening"),
    path("adjudication/<uuid:card>/examples/", api.Examples.as_view(), name="api-examples"),
    path("desk/differences/", api.Differences.as_view(), name="api-differences"),
    path("desk/differences/<uuid:card>/", api.Difference.as_view(), name="api-difference"),
    path("desk/differences/<uuid:card>/posts/", api.Posts.as_view(), name="api-posts"),
    path(
        "desk/differences/<uuid:card>/decisions/",
        api.ThirdDecisions.as_view(),
        name="api-third-decisions",
    ),
]

urlpatterns = [
    path("studies/<slug:study>/", include(_pages)),
    path("api/v1/studies/<slug:study>/", include(_api)),
]
