from django.urls import include, path

from scoring.report import api, views

_pages = [
    path("publish/", views.publish, name="publish"),
    path("frozen/<int:snapshot>/delete/", views.delete_snapshot, name="delete-snapshot"),
    path("files/", views.start, name="start-printout"),
    path("files/<int:printout>/", views.printout, name="printout"),
    path("files/<int:printout>/<str:name>", views.printout_file, name="printout-file"),
    path("<slug:table>.<slug:format>", views.export, name="export-table"),
    path("<int:test>/publish/", views.publish, name="publish-test"),
    path("<int:test>/files/", views.start, name="start-test-printout"),
    path("<int:test>/<slug:table>.<slug:format>", views.export, name="export-test-table"),
]

_api = [
    path("exports/<slug:table>/", api.TableExport.as_view(), name="api-export"),
    path("report/", api.ReportFile.as_view(), name="api-report"),
    path("bundle/", api.Bundle.as_view(), name="api-bundle"),
    path("snapshots/", api.Snapshots.as_view(), name="api-snapshots"),
    path("snapshots/<int:snapshot>/", api.SnapshotDetail.as_view(), name="api-snapshot"),
]

urlpatterns = [
    path("studies/<slug:study>/results/", include(_pages)),
    path("api/v1/studies/<slug:study>/", include(_api)),
]
