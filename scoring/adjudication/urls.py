from django.urls import include, path

from scoring.adjudication import api, views

_pages = [
    path("adjudication/", views.queue, name="adjudication"),
    path("adjudication/flags/", views.flags, name="flags"),
    path("adjudication/next/", views.open_next, name="next-case"),
    path("adjudication/refer/", views.refer, name="refer-cases"),
    path("adjudication/second-look/", views.first_recheck, name="rechecks"),
    path("adjudication/second-look/<uuid:recheck>/", views.recheck, name="recheck"),
    path("adjudication/<uuid:card>/", views.case, name="case"),
    path("adjudication/<uuid:card>/open/", views.open_case, name="open-case"),
    path("desk/differences/", views.differences, name="differences"),
    path("desk/differences/<uuid:card>/", views.difference, name="difference"),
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
    path("desk/differences/", api.OwnReferrals.as_view(), name="api-differences"),
    path("desk/differences/<uuid:card>/", api.OwnReferral.as_view(), name="api-difference"),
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
