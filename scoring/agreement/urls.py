from django.urls import include, path

from scoring.agreement import api, views

_pages = [
    path("", views.agreement, name="agreement"),
    path("imported/", views.imported, name="imported-agreement"),
    path("threshold/", views.set_threshold, name="set-threshold"),
    path("<int:test>/", views.test_agreement, name="test-agreement"),
    path("<int:test>/further/", views.further, name="further-agreement"),
    path("<int:test>/disagreements/", views.list_disagreements, name="disagreements"),
    path("<int:test>/blinding/", views.blinding_check, name="blinding-check"),
    path("<int:test>/pairs.csv", views.pairs, name="counted-pairs"),
]

_api = [
    path("", api.StudyAgreement.as_view(), name="api-agreement"),
    path("threshold/", api.StudyThreshold.as_view(), name="api-threshold"),
    path("<int:test>/", api.AgreementDetail.as_view(), name="api-test-agreement"),
    path("<int:test>/blinding/", api.BlindingCheck.as_view(), name="api-blinding-check"),
    path("<int:test>/pairs/", api.Pairs.as_view(), name="api-counted-pairs"),
]

urlpatterns = [
    path("studies/<slug:study>/agreement/", include(_pages)),
    path("api/v1/studies/<slug:study>/agreement/", include(_api)),
]
