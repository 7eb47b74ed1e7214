"""People for tests, named by their role."""

from functools import cache
from itertools import count

from django.contrib.auth.hashers import make_password
from django.test import Client

from portal.models import Person

PASSWORD = "correct-horse-battery"
_numbers = count(1)
_hashed = cache(make_password)  # a real site's hasher takes up to a second


def make_person(*roles, expertise=(), **profile):
    """Each has an organisation of their own unless one is given."""
    number, role = next(_numbers), roles[0] if roles else "person"
    profile = {"name": f"{role.title()} {number}", "organisation": f"Organisation {number}"} | profile
    person = Person.objects.create_user(profile.pop("email", f"{role}{number}@example.org"), None, roles, **profile)
    person.password = _hashed(PASSWORD)
    person.save(update_fields=["password"])
    person.expertise.set(expertise)
    return person


def client_of(person, **options):
    client = Client(**options)
    client.force_login(person)
    return client
