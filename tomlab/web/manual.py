"""The manual in docs/, shown as pages: most users never see the repository."""

import re
from functools import cache
from pathlib import Path

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import FileResponse, Http404, HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe
from markdown_it import MarkdownIt

_READERS = {  # with how their pages' paths begin
    "Leads": ("leads/",),
    "Raters and participants": ("raters", "participants"),
    "Administrators": ("administrators/", "speed"),
    "Programmers": ("programmers/", "contributors/", "architecture"),
}


@require_safe
@login_required
def manual(request: HttpRequest, page: str = "") -> HttpResponseBase:
    """An address is the file's path, so that relative links work here as in the repository."""
    if not page:
        return render(request, "manual.html", {"title": "Help", "contents": _contents()})
    if not (file := _files().get(page)):
        raise Http404("The manual has no such page.")
    if file.suffix != ".md":
        return FileResponse(file.open("rb"))
    return render(request, "manual.html", {"title": _title(file), "text": _html(file)})


@cache
def _files() -> dict[str, Path]:
    files = settings.MANUAL_DIR.rglob("*.*")
    return {file.relative_to(settings.MANUAL_DIR).as_posix(): file for file in files}


def _contents() -> dict[str, dict[str, str]]:
    titles = {page: _title(file) for page, file in _files().items() if file.suffix == ".md"}
    pages = sorted(titles, key=lambda page: ("README" not in page, titles[page]))
    return {
        reader: {page: titles[page] for page in pages if page.startswith(paths)}
        for reader, paths in _READERS.items()
    }


def _title(file: Path) -> str:
    return file.read_text("utf-8").partition("\n")[0].removeprefix("# ")


def _html(file: Path) -> str:
    markdown = MarkdownIt("js-default")  # with tables, and without raw HTML
    tokens = markdown.parse(file.read_text("utf-8"))
    for place, token in enumerate(tokens):
        token.attrs.pop("style", None)  # the Content-Security-Policy forbids it
        if token.type == "heading_open":
            heading = tokens[place + 1].content.lower()
            token.attrSet("id", re.sub(r"[^\w -]", "", heading).replace(" ", "-"))
    html: str = markdown.renderer.render(tokens, markdown.options, {})
    framed = html.replace("<table>", '<div class="table" tabindex="0"><table>')
    return framed.replace("</table>", "</table></div>")
