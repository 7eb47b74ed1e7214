"""The database as plain rows, which mean the same on SQLite and PostgreSQL.

Rows are read and written through the models as they stood at some migrations, so a later version opens an earlier
one's rows and then migrates them.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import JSONField, Model

Migrations = Sequence[tuple[str, str]]
Table = type[Model]

BATCH = 1000


def applied_migrations() -> Migrations:
    return sorted(MigrationLoader(connection).applied_migrations)


def known_migrations() -> Migrations:
    return sorted(MigrationLoader(None).graph.nodes)


def tables(migrations: Migrations) -> dict[str, Table]:
    apps = MigrationLoader(None).project_state(list(migrations)).apps
    return {model._meta.label_lower: model for model in apps.get_models(include_auto_created=True)}


@contextmanager
def one_moment() -> Iterator[None]:
    """Every read in the block sees the same state, and holds up no writer."""
    with connection.cursor() as cursor:
        sqlite = connection.vendor == "sqlite"
        cursor.execute("BEGIN DEFERRED" if sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def lines_of(table: Table) -> Iterator[bytes]:
    for row in table._base_manager.order_by("pk").values().iterator(BATCH):
        yield json.dumps(row, default=str).encode() + b"\n"


def load_lines(table: Table, lines: Iterable[bytes]) -> None:
    for field in table._meta.concrete_fields:
        vars(field).update(auto_now=False, auto_now_add=False)  # these models are copies, made for this one use
    rows = (table(**_values(table, json.loads(line))) for line in lines)
    while batch := list(islice(rows, BATCH)):
        table._base_manager.bulk_create(batch)


def _values(table: Table, row: dict[str, Any]) -> dict[str, Any]:
    return {
        field.attname: row[field.attname] if isinstance(field, JSONField) else field.to_python(row[field.attname])
        for field in table._meta.concrete_fields
    }


@contextmanager
def emptied(migrations: Migrations) -> Iterator[None]:
    """Empty tables as of these migrations, to be filled in the block. With no schema to undo, that is atomic."""
    if not set(applied_migrations()) <= set(migrations):
        _empty(tables(applied_migrations()).values())
        MigrationExecutor(connection).migrate([(app, None) for app in {app for app, _ in applied_migrations()}])
    executor = MigrationExecutor(connection)
    owed = executor.migration_plan(executor.loader.graph.leaf_nodes())
    executor.migrate(None, [(step, back) for step, back in owed if (step.app_label, step.name) in migrations])
    models = list(tables(migrations).values())
    with transaction.atomic():
        _empty(models)
        yield
        connection.check_constraints()
        connection.ops.execute_sql_flush(connection.ops.sequence_reset_sql(no_style(), models))


def _empty(models: Iterable[Table]) -> None:
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), [model._meta.db_table for model in models]))
