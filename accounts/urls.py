from django.urls import path

from accounts import second_factor_views, sign_in, views

urlpatterns = [
    path("sign-in/", sign_in.SignIn.as_view(), name="sign-in"),
    path("sign-in/code/", sign_in.ask_for_code, name="sign-in-code"),
    path("sign-out/", sign_in.sign_out, name="sign-out"),
    path("welcome/<str:key>/", sign_in.create_first_admin, name="first-admin"),
    path("projects/", views.project_list, name="projects"),
    path("projects/switch/", views.switch_project, name="switch-project"),
    path("projects/<uuid:project_id>/reads-personal/", views.set_reads_personal, name="reads-personal"),
    path("projects/<uuid:project_id>/members/", views.add_to_project, name="project-add-member"),
    path("settings/account/", views.account, name="account"),
    path("settings/password/", views.change_password, name="change-password"),
    path("settings/second-factor/", second_factor_views.show, name="second-factor"),
    path("settings/second-factor/codes/", second_factor_views.renew_codes, name="recovery-codes"),
    path("settings/second-factor/remove/", second_factor_views.remove, name="remove-second-factor"),
    path("settings/tokens/<uuid:token_id>/revoke/", views.revoke_token, name="revoke-token"),
]
