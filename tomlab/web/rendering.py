from typing import Any

from rest_framework import renderers


class JSONRenderer(renderers.JSONRenderer):
    def render(self, *arguments: Any, **options: Any) -> bytes:
        try:
            return super().render(*arguments, **options)
        except UnicodeEncodeError:
            # A message quotes half a character that was sent. Only an escape can spell that.
            self.ensure_ascii = True
            return super().render(*arguments, **options)
