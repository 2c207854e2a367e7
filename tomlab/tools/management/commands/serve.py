import logging
import os
import select
import signal
import socket
import sys
import threading
import time
import webbrowser
from argparse import ArgumentParser
from itertools import product
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db.models import Max
from django.urls import reverse

from tomlab.backups.databases import clear_remnants
from tomlab.core import logs, memory, precedence
from tomlab.core.hooks import loaded
from tomlab.errors import InputError
from tomlab.jobs import workers
from tomlab.labs import links
from tomlab.labs.commands import BaseCommand
from tomlab.labs.models import Study
from tomlab.web.bodies import LARGEST_REQUEST

_log = logging.getLogger(__name__)
_EVERY_ADDRESS = ("0.0.0.0", "::")
_MOST_PRELOADED, _PRELOAD_SECONDS = 3, 5  # after that, no further study is begun


class Command(BaseCommand):
    help = "Serve tomlab's pages and API, and do its background work."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--demo", action="store_true", help="make a demo study and print ways in"
        )
        parser.add_argument(
            "--host", default="127.0.0.1", help="address to listen on (default: this machine only)"
        )
        parser.add_argument(
            "--port", type=int, default=8000, help="default 8000; 0 picks a free one"
        )
        parser.add_argument("--no-browser", action="store_true", help="do not open the browser")

    def handle(self, *args: Any, host: str, port: int, demo: bool, **options: Any) -> None:
        from waitress.server import create_server

        precedence.take_short_turns()
        memory.share_one_heap()
        listener = _listen(host, port)
        name = f"[{host}]" if ":" in host else host
        settings.ALLOWED_HOSTS.append("*" if host in _EVERY_ADDRESS else name)
        shown = socket.gethostname() if host in _EVERY_ADDRESS else name
        address = settings.PUBLIC_URL or f"http://{shown}:{listener.getsockname()[1]}"
        server = create_server(
            get_wsgi_application(),
            sockets=[listener],
            threads=8,
            # Windows has only select(), which takes 512 sockets.
            connection_limit=1000 if hasattr(select, "poll") else 500,
            asyncore_use_poll=True,
            recv_bytes=262_144,  # with its 8 kB, a large upload would keep the interpreter busy
            max_request_body_size=LARGEST_REQUEST,
            ident="tomlab",
            clear_untrusted_proxy_headers=not settings.PROXIES,
        )
        ways_in = loaded("demo")[0]() if demo else {}
        if not demo and links.needs_first_account():
            ways_in["Create the first account"] = links.first_account_link()
        reverse("health")  # loads every view now, and not in the first request
        _preload()
        memory.keep_pauses_short()
        logs.log_failed_threads()
        if not settings.REDIS_URL:
            workers.start_worker()
        workers.start_sweeper()

        self.stderr.write(f"Data is kept in {settings.DATA_DIR}. Ctrl-C stops the server.")
        if demo:
            self.stderr.write("To be lead and rater at once, open one link in a private window.")
        self.stdout.write(f"tomlab is running at {address}/")
        for label, path in ways_in.items():
            self.stdout.write(f"{label}: {address}{path}")
        self.stdout.flush()
        if _is_at_a_desktop() and not (options["no_browser"] or settings.PUBLIC_URL):
            first = address + next(iter(ways_in.values()), "/")
            # Some browsers return only when they are closed.
            threading.Thread(target=webbrowser.open, args=[first], daemon=True).start()

        signal.signal(signal.SIGTERM, signal.default_int_handler)
        server.run()  # returns on Ctrl-C
        workers.wind_down()
        clear_remnants(however_large=True)
        sys.stderr.flush()
        os._exit(0)  # a plain exit would wait for the worker's threads


def _preload() -> None:
    """The studies that were last worked on. Only here does it hold up no rater's save."""
    studies = Study.objects.filter(archived_at=None).annotate(last=Max("audit", default=0))
    enough = time.monotonic() + _PRELOAD_SECONDS
    for study, preload in product(studies.order_by("-last")[:_MOST_PRELOADED], loaded("preloads")):
        if time.monotonic() > enough:
            return
        try:
            preload(study)
        except Exception as error:  # its page will say so; all other studies must be served
            _log.warning("Could not prepare a study's results: %s", error)


def _is_at_a_desktop() -> bool:
    has_screen = sys.platform in ("win32", "darwin") or {"DISPLAY", "WAYLAND_DISPLAY"} & {
        *os.environ
    }
    return bool(has_screen) and sys.stdout.isatty() and "SSH_CONNECTION" not in os.environ


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise InputError(
            f"tomlab cannot listen on {host}, port {port}: {error}. "
            "If another program uses that port, choose a different one with --port."
        ) from error
