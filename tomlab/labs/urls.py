from django.contrib.auth.views import LogoutView
from django.urls import include, path

from tomlab.labs import api
from tomlab.labs.pages import accounts, entering, members, signing_in, studies

_study = [
    path("", studies.study_home, name="study"),
    path("settings/", studies.edit_study, name="edit-study"),
    path("take-up/", studies.take_up_study, name="take-up-study"),
    path("log/", studies.audit_log, name="audit-log"),
    path("members/", members.members, name="members"),
    path("members/<int:user>/", members.change_member, name="change-member"),
    path(
        "members/invitations/<int:invitation>/withdraw/",
        members.withdraw_invitation,
        name="withdraw-invitation",
    ),
]

_study_api = [
    path("members/", api.Members.as_view(), name="api-members"),
    path("members/<int:user>/", api.OneMember.as_view(), name="api-member"),
    path("invitations/<int:invitation>/", api.OneInvitation.as_view(), name="api-invitation"),
    path("invitations/", api.Invitations.as_view(), name="api-invitations"),
    path("log/", api.AuditLog.as_view(), name="api-audit-log"),
]

urlpatterns = [
    path("", studies.home, name="home"),
    path("sign-in/", signing_in.SignIn.as_view(), name="sign-in"),
    path("forgot-password/", signing_in.forgot_password, name="forgot-password"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("link/<str:secret>/", entering.follow_link, name="link"),
    path("account/", accounts.account, name="account"),
    path("account/tokens/<int:token>/revoke/", accounts.revoke_token, name="revoke-token"),
    path("users/", accounts.users, name="users"),
    path("users/<int:user>/reset-link/", accounts.make_reset_link, name="make-reset-link"),
    path("users/<int:user>/admin/", accounts.set_admin, name="set-admin"),
    path("users/<int:user>/active/", accounts.set_active, name="set-active"),
    path("new-study/", studies.new_study, name="new-study"),
    path("studies/<slug:study>/", include(_study)),
    path("api/v1/studies/", api.Studies.as_view(), name="api-studies"),
    path("api/v1/studies/<slug:study>/", include(_study_api)),
]
