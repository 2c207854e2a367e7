"""What a participant sees, rendered from plain values so that the preview can show the same."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import translation
from django.utils.translation.trans_real import parse_accept_lang_header
from django.views.decorators.csrf import csrf_exempt

from runs.portal import limiting
from runs.portal.answering import Move, Page, stamp_now
from runs.portal.pages import sessions
from runs.portal.phrases import TRANSLATED, page_language, speaking
from runs.portal.plan import OnlinePlan, PageTexts

_View = Callable[..., HttpResponse]


@dataclass
class Screen:
    request: HttpRequest
    language: str  # of the test and of the lead's texts
    plan: OnlinePlan | None = None
    common: dict[str, Any] = field(default_factory=dict)

    def show(self, template: str, *, status: int = 200, **context: Any) -> HttpResponse:
        texts: PageTexts | None = self.plan.texts.get(self.language) if self.plan else None
        context |= {
            "language": self.language,
            "page_language": page_language(self.language),
            "texts": texts,
            "contact": self.plan.contact if self.plan else "",
        }
        with speaking(self.language):
            response = render(
                self.request, f"portal/{template}.html", self.common | context, status=status
            )
        response["X-Robots-Tag"] = "noindex"
        return response

    def step(self, page: Page, condition: str) -> HttpResponse:
        assert self.plan
        route = page.route
        is_open_ended = page.step.is_gate and page.number + 1 < len(route.steps)
        return self.show(
            "step",
            page=page,
            story=page.wordings[0].story_text.text if page.wordings else "",
            instructions=self.plan.instructions(self.language, condition),
            is_last=page.following is None and not is_open_ended,
            may_leave_empty=not route.require_answers
            and any(prompt.error and prompt.is_empty for prompt in page.prompts),
            stamp=stamp_now(),
        )


def move_in(request: HttpRequest) -> Move:
    moves: dict[str, Move] = {"back": "back", "leave empty": "leave empty"}
    return moves.get(request.POST.get("move", ""), "next")


def preferred_language(request: HttpRequest, languages: Iterable[str]) -> str:
    """The link's `lang`, or else the browser's choice, or else the first."""
    offered = list(languages)
    accepted = parse_accept_lang_header(request.headers.get("Accept-Language", ""))
    for wish in (request.GET.get("lang", "").lower(), *(code for code, _ in accepted)):
        exact = (code for code in offered if code.lower() == wish)
        near = (code for code in offered if code.lower().split("-")[0] == wish.split("-")[0])
        if found := next(exact, None) or next(near, None):
            return found
    return offered[0]


def own_name(language: str) -> str:
    try:
        return str(translation.get_language_info(language.lower())["name_local"]).capitalize()
    except KeyError:
        return language


def public_page(view: _View) -> _View:
    """A page that needs no account. Its address cannot be guessed, so it needs no CSRF token."""

    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
        screen = Screen(request, preferred_language(request, TRANSLATED))
        try:
            try:
                return view(request, **arguments)
            except sessions.Closed:
                response = screen.show("code", reason="closed")
                return (
                    response if sessions.keeps_cookies(request) else sessions.hold(response, None)
                )
            except Http404:
                limiting.ARRIVALS.count(limiting.address_of(request))
                return screen.show("notice", status=404, reason="unknown")
        except limiting.TooMany as limit:
            response = screen.show("notice", status=429, reason="busy")
            response["Retry-After"] = limit.seconds
            return response

    return csrf_exempt(guarded)
