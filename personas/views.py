import base64
import json
from uuid import UUID

from django.core.files.uploadedfile import UploadedFile
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.errors import Refused
from accounts.failures import worded
from accounts.markdown import to_html
from accounts.pages import MemberRequest, go, id_to_create, member_page, optional_id, signed_in
from inference.engines import ModelError
from personas import editing, files, parting, pictures, roster
from personas.models import Persona
from personas.prompt import introduction
from personas.sheet import Sheet

SWITCHES = ("with_profile", "own_memory")


@member_page
def persona_list(request: MemberRequest) -> HttpResponse:
    return render(request, "personas/list.html", {"personas": roster.of(request.user)})


@member_page
def create(request: MemberRequest) -> HttpResponse:
    if request.method == "POST":
        new_id = id_to_create(request)
        return _save(request, Persona.objects.filter(id=new_id).first() or Persona(id=new_id))
    original = optional_id(request.GET.get("like"))
    model = roster.get(request.user, original) if original else None
    return _editor(request, Sheet.read(model).onto(Persona(picture=model.picture)) if model else Persona())


@member_page
def edit(request: MemberRequest, persona_id: UUID) -> HttpResponse:
    persona = editing.own(request.user, roster.get(request.user, persona_id))
    return _save(request, persona) if request.method == "POST" else _editor(request, persona)


@require_POST
@member_page
def import_file(request: MemberRequest) -> HttpResponse:
    """Opens the file in the editor, where one that is too long can be shortened."""
    if "file" not in request.FILES:
        raise Refused(_("Choose a file."))
    return _editor(request, files.read(_bytes(request.FILES["file"])))


@require_POST
@signed_in
def preview(request: MemberRequest) -> HttpResponse:
    persona = _from_form(request, Persona(owner=request.user))
    tokens, most = editing.size(persona)
    context = {"persona": persona, "prompt": introduction(persona), "tokens": tokens, "most": most}
    if trial := request.POST.get("trial", "").strip():
        try:
            context["reply"] = to_html(editing.try_out(request.user, persona, trial))
        except ModelError as error:
            raise Refused(worded(error)) from None
    return render(
        request, "personas/_preview.html", context | {"greeting": to_html(persona.greeting_for(request.user))}
    )


@member_page
def export(request: MemberRequest, persona_id: UUID) -> HttpResponse:
    return files.download(roster.get(request.user, persona_id))


@member_page
def picture(request: MemberRequest, persona_id: UUID) -> HttpResponse:
    if data := roster.get(request.user, persona_id).picture:
        return HttpResponse(bytes(data), "image/png")
    raise Http404


@require_POST
@member_page
def delete(request: MemberRequest, persona_id: UUID) -> HttpResponse:
    editing.delete(request.user, roster.get(request.user, persona_id))
    return go(request, reverse("personas"))


def _editor(request: MemberRequest, persona: Persona) -> HttpResponse:
    context = {
        "persona": persona,
        "users": len(parting.others_with_memory(persona)) if persona.owner_id else 0,
        "lore": json.dumps(persona.lore),
        "picture": base64.b64encode(persona.picture).decode(),
    }
    return render(request, "personas/editor.html", context)


def _save(request: MemberRequest, persona: Persona) -> HttpResponse:
    editing.save(request.user, _from_form(request, persona), shared="shared" in request.POST)
    return go(request, reverse("personas"))


def _from_form(request: MemberRequest, persona: Persona) -> Persona:
    form = request.POST
    try:
        lore, kept_picture = json.loads(form.get("lore", "[]")), base64.b64decode(form.get("picture", ""))
    except (ValueError, RecursionError):
        raise Refused(_("The form is damaged. Reload the page.")) from None
    typed = {name: form[name] for name in Sheet.model_fields if name in form}
    Sheet.read(typed | {name: name in form for name in SWITCHES} | {"lore": lore}).onto(persona)
    image = _bytes(request.FILES["new_picture"]) if "new_picture" in request.FILES else kept_picture
    persona.picture = pictures.avatar(image) if image else b""
    return persona


def _bytes(upload: UploadedFile | list[object]) -> bytes:
    if not isinstance(upload, UploadedFile) or (upload.size or 0) > files.LARGEST_FILE:
        raise Refused(_("The file is over the limit of 30 MB."))
    return upload.read()
