"""The reference pages list what there is, and nothing else."""

import re

from django.core.management import get_commands, load_command_class

from tests.deployment.composing import ROOT

PACKAGES = ("tomlab", "runs", "scoring")


def test_every_command_is_listed_with_options_that_it_has():
    page = (ROOT / "docs/programmers/commands.md").read_text()
    listed = dict(re.findall(r"^\| `([a-z-]+)([^`]*)`", page, re.M))
    own = {
        name.replace("_", "-"): load_command_class(app, name)
        for name, app in get_commands().items()
        if app.split(".")[0] in PACKAGES or name == "check"
    }
    assert set(listed) == set(own)
    for name, command in own.items():
        known = command.create_parser("tomlab", name)._option_string_actions
        assert set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", listed[name])) <= set(known), name


def test_every_setting_is_listed():
    sources = [path for package in PACKAGES for path in (ROOT / package).rglob("*.py")]
    code = "".join(path.read_text() for path in sources)
    compose = (ROOT / "docker-compose.yml").read_text() + (ROOT / ".env.example").read_text()
    used = {
        *re.findall(r'"(TOMLAB_[A-Z_]+)"', code),
        *re.findall(r'(?:os\.environ\.get\(|os\.environ\[|environment\()"([A-Z_]+)"', code),
        *re.findall(r"(?:\$\{|^#?)([A-Z_]+)[:=]", compose, re.M),
    }
    rows = re.findall(
        r"^\| (`.+?`) \|", (ROOT / "docs/administrators/settings.md").read_text(), re.M
    )
    assert set(re.findall(r"[A-Z_]+", " ".join(rows))) == used
