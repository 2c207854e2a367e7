"""Taking from an archived study's pages the controls that the server would refuse.

It works on the finished page, so that no template has to think of archives. Users' text cannot
pass for a tag here, since it has been escaped.
"""

import re
from html import unescape
from urllib.parse import urlsplit

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import Resolver404, resolve

from tomlab.labs.archived import OPEN_ROUTES

# Pages that show nothing but a way to change something. So does any whose name begins with "new-".
EDITORS = {
    *("import-test", "edit-story", "edit-run", "scenario", "modification", "experiment-questions"),
    *("ask-for-stories", "adopt-stories", "rate-afresh", "marker-words", "desk"),
}

_POST_FORM = re.compile(r'(<form\b[^>]* method="post"[^>]*>)(.*?</form>)', re.DOTALL)
_CONTROL = re.compile(r"<(?:button|input|select|textarea)\b(?![^>]*\sdisabled[\s>])")
_BUTTON_LINK = re.compile(r'<a\b[^>]* class="button\b[^>]*>')


def grey_out(request: HttpRequest, page: HttpResponseBase) -> None:
    def route_in(tag: str, attribute: str) -> str | None:
        """The name of the study's route that a tag leads to."""
        given = re.search(rf'\s{attribute}="([^"]*)"', tag)
        try:
            found = resolve(urlsplit(unescape(given[1]) if given else "").path or request.path)
        except Resolver404:
            return None
        return found.url_name if "study" in found.kwargs else None

    def form(match: re.Match[str]) -> str:
        route = route_in(match[1], "action")
        is_refused = route is not None and route not in OPEN_ROUTES
        return match[1] + _CONTROL.sub(r"\g<0> disabled", match[2]) if is_refused else match[0]

    def link(match: re.Match[str]) -> str:
        route = route_in(match[0], "href") or ""
        is_editor = route in EDITORS or route.startswith("new-")
        return match[0].replace("<a", "<a hidden", 1) if is_editor else match[0]

    if isinstance(page, HttpResponse) and page.get("Content-Type", "").startswith("text/html"):
        page.content = _BUTTON_LINK.sub(link, _POST_FORM.sub(form, page.text))
