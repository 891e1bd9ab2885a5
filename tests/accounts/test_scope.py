import pytest
from django.db import DatabaseError, IntegrityError, connection, transaction

from accounts import audit, projects, spaces
from accounts.models import AuditEntry
from accounts.scope import scope, space_scope
from chat.models import Message
from memories.models import Record, Source


def texts():
    return set(Record.objects.values_list("text", flat=True))


def test_a_query_without_a_filter_sees_only_the_spaces_in_force(ada, ben):
    ada.remember("Ada's")
    ben.remember("Ben's")
    with ben.scope():
        assert texts() == {"Ben's"}


def test_a_nested_scope_ends_with_its_block_however_it_ends(ada, ben):
    ada.remember("Ada's")
    ben.remember("Ben's")
    with transaction.atomic():
        with ada.scope():
            with ben.scope():
                assert texts() == {"Ben's"}
            with pytest.raises(KeyError), ben.scope():
                raise KeyError
            assert texts() == {"Ada's"}
        assert texts() == set()


def test_nothing_can_be_written_into_a_space_that_is_not_in_force(ada, ben):
    with pytest.raises(DatabaseError, match="row-level security"), ben.scope():
        Source.objects.create(space=ada.space, text="planted")


def test_a_row_cannot_hang_on_a_row_of_another_space(ada, ben):
    conversation = ada.converse()["id"]
    with pytest.raises(IntegrityError, match="message_on_conversation"), ben.scope():
        source = Source.objects.create(space=ben.space, text="planted")
        Message.objects.create(space=ben.space, source=source, conversation_id=conversation)


def test_crossing_into_another_space_is_logged(ada, ben):
    ben.remember("Ben's")
    with space_scope(ada.space), audit.crossing([ben.space.id], "review", ada.member):
        assert texts() == {"Ben's"}
    with ada.scope():
        assert AuditEntry.objects.get(action="cross.review").details == {"spaces": [str(ben.space.id)]}


@pytest.mark.parametrize("statement", ["DELETE FROM accounts_auditentry", "UPDATE accounts_auditentry SET action = ''"])
def test_the_app_can_only_append_to_the_audit_log(ada, statement):
    with pytest.raises(DatabaseError, match="permission denied"), ada.scope(), connection.cursor() as cursor:
        cursor.execute(statement)


def test_each_kind_of_conversation_reads_its_own_short_list(ada, garden):
    member, persona = ada.member, ada.id
    own, shared = spaces.own_space(member, garden), spaces.shared_space(garden)
    for_all = {shared.id, spaces.shared_space(projects.everyone(member.workspace_id)).id}
    with_persona = spaces.own_space(member, garden, persona)
    assert spaces.reach(member, own).reads == for_all | {own.id}

    projects.set_reads_personal(member, garden, True)
    assert spaces.reach(member, own).reads == for_all | {own.id, ada.space.id}
    assert spaces.reach(member, shared).reads == for_all
    assert spaces.reach(member, with_persona).reads == for_all | {with_persona.id}


def test_another_workspace_s_projects_are_invisible(garden, cyd):
    with scope(cyd.member.workspace_id):
        assert not type(garden).objects.filter(id=garden.id).exists()
