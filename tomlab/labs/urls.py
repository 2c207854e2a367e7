from django.contrib.auth.views import LogoutView
from django.urls import include, path

from tomlab.labs import api, views

_study = [
    path("", views.study_home, name="study"),
    path("settings/", views.edit_study, name="edit-study"),
    path("take-up/", views.take_up_study, name="take-up-study"),
    path("log/", views.audit_log, name="audit-log"),
    path("members/", views.members, name="members"),
    path("members/<int:user>/", views.change_member, name="change-member"),
    path(
        "members/invitations/<int:invitation>/withdraw/",
        views.withdraw_invitation,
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
    path("", views.home, name="home"),
    path("sign-in/", views.SignIn.as_view(), name="sign-in"),
    path("forgot-password/", views.forgot_password, name="forgot-password"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("link/<str:secret>/", views.follow_link, name="link"),
    path("account/", views.account, name="account"),
    path("account/tokens/<int:token>/revoke/", views.revoke_token, name="revoke-token"),
    path("users/", views.users, name="users"),
    path("users/<int:user>/reset-link/", views.make_reset_link, name="make-reset-link"),
    path("users/<int:user>/admin/", views.set_admin, name="set-admin"),
    path("users/<int:user>/active/", views.set_active, name="set-active"),
    path("new-study/", views.new_study, name="new-study"),
    path("studies/<slug:study>/", include(_study)),
    path("api/v1/studies/", api.Studies.as_view(), name="api-studies"),
    path("api/v1/studies/<slug:study>/", include(_study_api)),
]
