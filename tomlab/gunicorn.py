"""gunicorn's settings: `gunicorn --config python:tomlab.gunicorn --bind ADDRESS:PORT`."""

from tomlab.core import environment, logs, memory, precedence

wsgi_app = "tomlab.wsgi:application"
workers = int(environment.number("TOMLAB_WEB_PROCESSES", 2, least=1))
worker_class = "gthread"
threads = 8
preload_app = True
timeout = 120
graceful_timeout = 20
keepalive = 130  # longer than a proxy keeps an idle connection, so that it never finds one closed
limit_request_line = 8190  # filters and panels make long addresses
forwarded_allow_ips = ""  # TOMLAB_PROXIES decides whom to believe
control_socket_disable = True
logconfig_dict = logs.configuration("warning")


def on_starting(server: object) -> None:
    """Migrate once, before any process serves."""
    import sys

    from django.db import connections
    from django.urls import reverse

    from tomlab.errors import InputError
    from tomlab.labs.commands import prepare_database

    try:
        prepare_database()
    except InputError as error:
        sys.exit(f"Error: {error}")
    reverse("health")  # loads every view now, once, and not in each process's first request
    connections.close_all()  # the processes must not share it
    logs.log_failed_threads()


def post_worker_init(worker: object) -> None:
    precedence.take_short_turns()
    memory.share_one_heap()
    memory.keep_pauses_short()
