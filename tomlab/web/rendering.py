from typing import Any

from rest_framework import renderers


class _Escaping(renderers.JSONRenderer):
    ensure_ascii = True


class JSONRenderer(renderers.JSONRenderer):
    def render(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().render(*arguments, **options)
        except UnicodeEncodeError:
            # A message quotes half a character that was sent. Only an escape can spell that.
            return _Escaping().render(*arguments, **options)
