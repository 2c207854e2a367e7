from django.urls import URLPattern, URLResolver, include, path

from runs.portal import api
from runs.portal.pages import configuring, entering, previewing, taking, watching

_own = [
    path("", taking.resume, name="participant-resume"),
    path("<int:step>/", taking.show_step, name="participant-step"),
    path("<int:step>/save/", taking.save_step, name="participant-save"),
    path("information/", taking.show_information, name="participant-information"),
    path("return/", taking.return_to_panel, name="participant-return"),
    path("withdraw/", taking.withdraw, name="participant-withdraw"),
]

_online = [
    path("", watching.online_run, name="online-run"),
    path("settings/", configuring.edit_online_run, name="edit-online-run"),
    path("preview/", previewing.preview, name="preview-online-run"),
    path("steer/", watching.steer_online_run, name="steer-online-run"),
    path("qr-code/", watching.qr_code, name="qr-code"),
    path("links/", watching.download_links, name="download-links"),
    path("participants/", watching.download_participants, name="download-participants"),
    path("participants/<int:participant>/", watching.show_participant, name="participant"),
    path(
        "participants/<int:participant>/erase/",
        watching.erase_participant,
        name="erase-participant",
    ),
]

_runs: list[URLPattern | URLResolver] = [
    path("invite/", configuring.new_online_run, name="new-online-run"),
    path("<int:run>/online/", include(_online)),
    path("<int:run>/sittings/<int:sitting>/erase/", watching.erase_sitting, name="erase-sitting"),
]

_run_api = [
    path("online/", api.OneOnlineRun.as_view(), name="api-online-run"),
    path("links/", api.PersonalLinks.as_view(), name="api-personal-links"),
    path("participants/", api.Participants.as_view(), name="api-participants"),
    path("participants/<int:participant>/", api.OneParticipant.as_view(), name="api-participant"),
    path("sittings/<int:sitting>/", api.OneSitting.as_view(), name="api-sitting"),
]

urlpatterns = [
    path("take-part/<slug:key>/", entering.take_part, name="take-part"),
    path("p/", entering.come_back, name="come-back"),
    path("p/<slug:key>/", include(_own)),
    path("studies/<slug:study>/runs/", include(_runs)),
    path(
        "api/v1/studies/<slug:study>/online-runs/", api.OnlineRuns.as_view(), name="api-online-runs"
    ),
    path("api/v1/studies/<slug:study>/runs/<int:run>/", include(_run_api)),
]
