from django.urls import path

from agenda.views import calendar, phone

urlpatterns = [
    path("agenda/", calendar.month, name="agenda"),
    path("agenda/add/", calendar.add, name="add-event"),
    path("agenda/<uuid:record_id>/cancel/", calendar.cancel, name="cancel-event"),
    path("agenda/<uuid:record_id>/skip/", calendar.skip, name="skip-event"),
    path("agenda/<uuid:record_id>/seen/", calendar.put_off_reminder, name="put-off-reminder"),
    path("calendar.ics", phone.feed, name="calendar-feed"),
    path("settings/phone/", phone.settings_page, name="phone"),
    path("settings/phone/calendar/<uuid:address_id>/revoke/", phone.revoke, name="revoke-calendar"),
    path("settings/phone/notices/", phone.choose_notices, name="choose-notices"),
]
