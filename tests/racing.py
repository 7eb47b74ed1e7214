"""A page that is made while a worker finishes."""

from django.db import connection

from portal.jobs import work_off


def page_as_the_work_ends(client, address, table, work=work_off):
    """The worker finishes just after the page has first read from the table."""
    stage = []

    def interpose(execute, sql, *rest):
        if stage == ["read"]:
            stage.append("ended")
            work()
        elif not stage and f'FROM "{table}"' in sql:
            stage.append("read")
        return execute(sql, *rest)

    with connection.execute_wrapper(interpose):
        return client.get(address).text
