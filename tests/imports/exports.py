"""Small exports in each format, built as their apps write them, and ways to import one."""

import io
import json
import zipfile
from collections import Counter
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from imports.files import File, Walk
from imports.readers.context import Context
from jobs.models import Lane
from tests.support.people import settle

MAY = int(datetime(2023, 5, 7, 9, tzinfo=UTC).timestamp())
SHANGHAI = ZoneInfo("Asia/Shanghai")


def turns(texts):
    return [("assistant" if number % 2 else "user", text) for number, text in enumerate(texts)]


def node(parent, role, *parts, time=None, content=None, **fields):
    content = content or {"content_type": "text", "parts": list(parts)}
    return {"parent": parent, "message": {"author": {"role": role}, "create_time": time, "content": content} | fields}


def chatgpt(id, *texts, title="A chat", time=MAY, **fields):
    mapping = {"0": {"parent": None, "message": None}}
    for number, (role, text) in enumerate(turns(texts), 1):
        mapping[str(number)] = node(str(number - 1), role, text, time=time + number)
    return {"id": id, "title": title, "create_time": time, "mapping": mapping, "current_node": str(len(texts))} | fields


def claude(id, *texts):
    messages = [
        {
            "uuid": f"{id}-{number}",
            "sender": role.replace("user", "human"),
            "text": "",
            "content": [{"type": "text", "text": text}],
            "created_at": f"2023-05-07T09:00:0{number}Z",
        }
        for number, (role, text) in enumerate(turns(texts))
    ]
    return {"uuid": id, "name": "A chat", "chat_messages": messages}


def open_webui(id, *texts):
    messages = {
        f"m{number}": {
            "parentId": f"m{number - 1}" if number else None,
            "role": role,
            "content": text,
            "timestamp": MAY,
        }
        for number, (role, text) in enumerate(turns(texts))
    }
    return {"id": id, "chat": {"title": "A chat", "history": {"currentId": f"m{len(texts) - 1}", "messages": messages}}}


def sillytavern(*texts, date=MAY * 1000):
    header = {"user_name": "You", "character_name": "Mira", "create_date": "2023-5-7@09h00m00s", "chat_metadata": {}}
    lines = [
        {"name": "You" if role == "user" else "Mira", "is_user": role == "user", "send_date": date, "mes": text}
        for role, text in turns(texts)
    ]
    return json_lines(header, *lines)


def openai(*texts):
    return {"messages": [{"role": role, "content": text} for role, text in turns(texts)]}


def sharegpt(*texts):
    return {"conversations": [{"from": "human" if role == "user" else "gpt", "value": t} for role, t in turns(texts)]}


def transcript(*texts):
    return "".join(f"{role.title()}: {text}\n" for role, text in turns(texts))


def json_lines(*values):
    return "".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values)


def as_bytes(content):
    if isinstance(content, list | dict):
        content = json.dumps(content, ensure_ascii=False, indent=1)
    return content.encode() if isinstance(content, str) else content


def zipped(entries):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, as_bytes(content))
    return output.getvalue()


TALK = ("我对花生过敏，记得吗？", "Noted: no peanuts, and nothing cooked in their oil.")
FACTS = ("I keep bees on the roof", "我住在杭州，喜欢喝龙井")
CHAT_FILES = {
    "ChatGPT": [chatgpt("a", *TALK)],
    "Claude": [claude("a", *TALK)],
    "Open WebUI": [open_webui("a", *TALK)],
    "SillyTavern": sillytavern(*TALK),
    "OpenAI messages": json_lines(openai(*TALK)),
    "ShareGPT": [sharegpt(*TALK)],
    "Transcript": transcript(*TALK),
}
MEMORY_FILES = {
    "mem0": {"results": [{"id": "1", "memory": text, "created_at": "2023-05-07T02:00:00-07:00"} for text in FACTS]},
    "Open WebUI memories": [{"content": text, "created_at": MAY} for text in FACTS],
    "Claude memories": [{"conversations_memory": f"**About me**\n\n{FACTS[0]}", "project_memories": {"p": FACTS[1]}}],
    "CSV": "memory,date\n" + "".join(f'"{text}",2023-05-07\n' for text in FACTS),
    "List of memories": "".join(f"- {text}\n" for text in FACTS),
}


def found(content, **context):
    """Each format and item that the readers make of a file."""
    data = as_bytes(content)
    return list(Walk(Context("Ada", **context)).read(File("export", lambda: io.BytesIO(data))))


def read(content, **context):
    """Without the counts of what a file is expected to hold beside its words, such as pictures and notices."""
    return [item for _format, item in found(content, **context) if not _is_aside(item)]


def _is_aside(item):
    return getattr(item, "outcome", "") == "passed_over" and item.is_memory


def asides(content, **context):
    counted = Counter()
    for _format, item in found(content, **context):
        if _is_aside(item):
            counted[item.reason] += item.count
    return counted


def texts(content, **context):
    items = read(content, **context)
    assert not [item for item in items if hasattr(item, "reason")], items
    return [each.text for item in items for each in getattr(item, "messages", [item])]


def upload(person, path, content, name="export.json", **fields):
    client = Client(headers={"Host": "localhost", "Authorization": f"Bearer {person.token}"})
    return client.post(f"/api/v1{path}", {"file": SimpleUploadedFile(name, as_bytes(content))} | fields)


def preview(person, content, **fields):
    response = upload(person, "/imports", content, **fields)
    assert response.status_code == 200, response.text
    return finish(person, response.json())


def finish(person, run, verb=None, **body):
    if verb:
        person.call("POST", f"/imports/{run['id']}/{verb}", body)
    settle(Lane.IMPORTING)
    return person.call("GET", f"/imports/{run['id']}")


def bring(person, content, **start):
    return finish(person, preview(person, content), "start", **start)


def counts(run, stage="report"):
    return tuple(run[stage][name] for name in ("conversations", "messages", "skipped", "failed"))
