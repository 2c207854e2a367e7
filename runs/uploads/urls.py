from django.urls import include, path

from runs.uploads import api, pages

_pages = [
    path("upload/", pages.new_upload, name="new-upload"),
    path("upload/blank/<int:test>/", pages.download_blank, name="blank-workbook"),
    path("uploads/<int:upload>/", pages.show_upload, name="upload"),
    path("uploads/<int:upload>/steer/", pages.steer_upload, name="steer-upload"),
]

_api = [
    path("uploads/", api.Uploads.as_view(), name="api-uploads"),
    path("uploads/<int:upload>/", api.OneUpload.as_view(), name="api-upload"),
    path("uploads/<int:upload>/confirm/", api.Confirmation.as_view(), name="api-confirm-upload"),
    path(
        "tests/<int:test>/blank-workbook/", api.BlankWorkbook.as_view(), name="api-blank-workbook"
    ),
]

urlpatterns = [
    path("studies/<slug:study>/runs/", include(_pages)),
    path("api/v1/studies/<slug:study>/", include(_api)),
]
