"""What an operator may change about a person."""

from collections.abc import Iterable

from django.db import transaction

from portal.events import record
from portal.models import Person, Role
from portal.refusals import Refused


@transaction.atomic
def set_access(operator: Person, person: Person, roles: Iterable[str], *, active: bool) -> None:
    roles = sorted(roles)
    if person == operator and not (active and Role.OPERATOR in roles):
        raise Refused("You cannot take away your own access. Ask another operator to do it.", field="roles")
    person.grants.exclude(role__in=roles).delete()
    person.grant(*roles)
    Person.objects.filter(pk=person.pk).update(is_active=active)
    record("access-changed", f"Changed the access of {person}", operator, person=person.pk, roles=roles, active=active)
