from django.urls import URLPattern, URLResolver, include, path

from tomlab.backups import api, views
from tomlab.labs.views import site_log

_study = [
    path("file/", views.export_study, name="export-study"),
    path("archive/", views.archive_study, name="archive-study"),
    path("unarchive/", views.unarchive_study, name="unarchive-study"),
    path("delete/", views.delete_study, name="delete-study"),
]

_study_api = [
    path("file/", api.StudyFile.as_view(), name="api-study-file"),
    path("archive/", api.Archive.as_view(), name="api-study-archive"),
    path("deletion/", api.StudyDeletion.as_view(), name="api-study-deletion"),
    path("log/file/", api.LogFile.as_view(), name="api-log-file"),
]

urlpatterns: list[URLPattern | URLResolver] = [
    path("backups/", views.list_backups, name="backups"),
    path("backups/<str:backup>", views.download_backup, name="download-backup"),
    path("backups/<str:backup>/delete/", views.delete_backup, name="delete-backup"),
    path("log/", site_log, name="site-log"),
    path("import-study/", views.import_study, name="import-study"),
    path("transfers/<int:transfer>/", views.transfer, name="transfer"),
    path("studies/<slug:study>/", include(_study)),
    path("api/v1/backups/", api.Backups.as_view(), name="api-backups"),
    path("api/v1/backups/<str:backup>", api.OneBackup.as_view(), name="api-backup"),
    path("api/v1/study-imports/", api.StudyImports.as_view(), name="api-study-imports"),
    path("api/v1/transfers/<int:transfer>/", api.Transfer.as_view(), name="api-transfer"),
    path("api/v1/studies/<slug:study>/", include(_study_api)),
]
