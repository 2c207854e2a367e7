from django.urls import include, path

from scoring.agreement import api, pages

_pages = [
    path("", pages.agreement, name="agreement"),
    path("imported/", pages.imported, name="imported-agreement"),
    path("threshold/", pages.set_threshold, name="set-threshold"),
    path("<int:test>/", pages.test_agreement, name="test-agreement"),
    path("<int:test>/further/", pages.further, name="further-agreement"),
    path("<int:test>/disagreements/", pages.disagreements, name="disagreements"),
    path("<int:test>/pairs.csv", pages.pairs, name="counted-pairs"),
]

_api = [
    path("", api.StudyAgreement.as_view(), name="api-agreement"),
    path("threshold/", api.StudyThreshold.as_view(), name="api-threshold"),
    path("<int:test>/", api.AgreementDetail.as_view(), name="api-test-agreement"),
    path("<int:test>/pairs/", api.Pairs.as_view(), name="api-counted-pairs"),
]

urlpatterns = [
    path("studies/<slug:study>/agreement/", include(_pages)),
    path("api/v1/studies/<slug:study>/agreement/", include(_api)),
]
