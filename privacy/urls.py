from django.urls import path

from privacy.views import members

urlpatterns = [
    path("join/<str:key>/", members.join, name="join"),
    path("admin/", members.listing, name="admin"),
    path("admin/members/", members.listing, name="admin-members"),
    path("admin/members/<uuid:member_id>/role/", members.set_role, name="admin-member-role"),
    path("admin/members/<uuid:member_id>/active/", members.set_active, name="admin-member-active"),
    path("admin/members/<uuid:member_id>/password/", members.reset_password, name="admin-member-password"),
    path("admin/invitations/", members.invite, name="admin-invite"),
    path("admin/invitations/<uuid:invitation_id>/revoke/", members.revoke, name="admin-revoke-invitation"),
]
