"""The `tomlab` command: Django's command runner, with hyphens in command names."""

import gc
import io
import os
import sys

from tomlab.errors import InputError

_OWN_PACKAGES = ("tomlab", "runs", "scoring")


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tomlab.settings")
    # Windows would write redirected output in an encoding that lacks most letters.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    # Rows make no cycles, yet by default the collector would walk them all again and again.
    # The middle number bounds how many it walks at once, during which no request is served.
    gc.set_threshold(50_000, 4, 100)
    try:
        _run(sys.argv[1:])
        gc.freeze()  # or leaving takes a fifth of a second, to look for cycles
    except InputError as error:
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        print("\nStopped.", file=sys.stderr)
        sys.exit(130)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough; keep Python's last flush quiet too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)


def _run(arguments: list[str]) -> None:
    if arguments == ["--version"]:
        from importlib.metadata import version

        print(f"tomlab {version('tomlab')}")
        return

    import django
    from django.core.management import execute_from_command_line, get_commands

    gc.disable()  # all that is loaded now stays to the end
    _load_settings()
    django.setup()
    gc.freeze()
    gc.enable()
    if arguments in ([], ["help"], ["--help"], ["-h"]):
        print(_overview())
        return
    if arguments[0] == "help":
        arguments = [arguments[1], "--help"]
    name = arguments[0].replace("-", "_")
    if name not in get_commands():
        raise InputError(f'There is no command "{arguments[0]}". `tomlab --help` lists them.')
    execute_from_command_line(["tomlab", name, *arguments[1:]])


def _load_settings() -> None:
    from django.conf import settings

    try:
        settings.PUBLIC_URL  # noqa: B018 (the first use reads them all)
    except ValueError as error:
        raise InputError(f"A setting in the environment cannot be used. {error}") from error


def _overview() -> str:
    from django.core.management import get_commands, load_command_class

    lines = [
        f"  {name.replace('_', '-'):<18}{load_command_class(app, name).help}"
        for name, app in sorted(get_commands().items())
        if app.split(".")[0] in _OWN_PACKAGES
    ]
    closing = "`tomlab COMMAND --help` lists a command's options."
    return "\n".join(["usage: tomlab COMMAND [OPTIONS]", "", *lines, "", closing])
