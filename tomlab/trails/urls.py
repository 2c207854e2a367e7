from django.urls import include, path

from tomlab.trails import api, views

_pages = [
    path("", views.index, name="trails"),
    path("<int:experiment>/", views.experiment_page, name="trails-experiment"),
    path("<int:experiment>/cancel/", views.cancel, name="trails-cancel"),
    path("<int:experiment>/resume/", views.resume, name="trails-resume"),
    path("<int:experiment>/delete/", views.delete, name="trails-delete"),
    path("<int:experiment>/replay/", views.replay, name="trails-replay"),
    path("<int:experiment>/files/<str:file>", views.download, name="trails-file"),
]

_api = [
    path("", api.Simulations.as_view(), name="api-trails"),
    path("<int:experiment>/", api.OneSimulation.as_view(), name="api-trails-experiment"),
    path("<int:experiment>/cancel/", api.CancelSimulation.as_view(), name="api-trails-cancel"),
    path("<int:experiment>/resume/", api.ResumeSimulation.as_view(), name="api-trails-resume"),
    path("<int:experiment>/replay/", api.GameReplay.as_view(), name="api-trails-replay"),
    path("<int:experiment>/files/<str:file>", api.SimulationFile.as_view(), name="api-trails-file"),
]

urlpatterns = [
    path("studies/<slug:study>/trails/", include(_pages)),
    path("api/v1/studies/<slug:study>/trails/", include(_api)),
]
