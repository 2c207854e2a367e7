from django.urls import URLPattern, URLResolver, include, path

from tomlab.keeping import api
from tomlab.keeping.pages import log, site, studies

_study = [
    path("file/", studies.export_study, name="export-study"),
    path("archive/", studies.archive_study, name="archive-study"),
    path("unarchive/", studies.unarchive_study, name="unarchive-study"),
    path("delete/", studies.delete_study, name="delete-study"),
]

_study_api = [
    path("file/", api.StudyFile.as_view(), name="api-study-file"),
    path("archive/", api.Archive.as_view(), name="api-study-archive"),
    path("deletion/", api.StudyDeletion.as_view(), name="api-study-deletion"),
    path("log/file/", api.LogFile.as_view(), name="api-log-file"),
]

urlpatterns: list[URLPattern | URLResolver] = [
    path("backups/", site.list_backups, name="backups"),
    path("backups/<str:backup>", site.download_backup, name="download-backup"),
    path("backups/<str:backup>/delete/", site.delete_backup, name="delete-backup"),
    path("log/", log.site_log, name="site-log"),
    path("import-study/", studies.import_study, name="import-study"),
    path("transfers/<int:transfer>/", site.transfer, name="transfer"),
    path("studies/<slug:study>/", include(_study)),
    path("api/v1/backups/", api.Backups.as_view(), name="api-backups"),
    path("api/v1/backups/<str:backup>", api.OneBackup.as_view(), name="api-backup"),
    path("api/v1/study-imports/", api.StudyImports.as_view(), name="api-study-imports"),
    path("api/v1/transfers/<int:transfer>/", api.Transfer.as_view(), name="api-transfer"),
    path("api/v1/studies/<slug:study>/", include(_study_api)),
]
