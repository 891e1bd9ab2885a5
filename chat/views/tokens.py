from django.http import HttpResponse
from django.shortcuts import render

from accounts import projects, tokens
from accounts.pages import MemberRequest, current_project, member_page, optional_id
from personas import roster
from personas.built_in import EVERYDAY


@member_page
def token_list(request: MemberRequest) -> HttpResponse:
    member, form, secret = request.user, request.POST, ""
    if request.method == "POST":
        secret = tokens.add(
            member,
            form.get("label", ""),
            project=current_project(request) if form.get("project") else None,
            read_only=form.get("learning") == "read_only",
            ask_first=form.get("learning") == "ask_first",
            persona_id=optional_id(form.get("persona")),
        )
    names = {each.id: each.name for each in roster.of(member) if each.id != EVERYDAY}
    listed = [(token, names.get(token.persona_id) if token.persona_id else "") for token in member.tokens.all()]
    context = {"secret": secret, "tokens": listed, "projects": projects.of(member), "personas": names}
    return render(request, "accounts/tokens.html", context)
