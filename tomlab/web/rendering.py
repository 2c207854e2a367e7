from typing import Any

from rest_framework import negotiation, renderers


class AnyAccept(negotiation.DefaultContentNegotiation):
    """A route decides what it sends, so a client that asks for CSV is not turned away."""

    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class _Escaping(renderers.JSONRenderer):
    ensure_ascii = True


class JSONRenderer(renderers.JSONRenderer):
    def render(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().render(*arguments, **options)
        except UnicodeEncodeError:
            # A message quotes half a character that was sent. Only an escape can spell that.
            return _Escaping().render(*arguments, **options)
