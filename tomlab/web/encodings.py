"""On a page, nothing from a file that is not Unicode is stored until the lead has seen it read."""

from dataclasses import dataclass

from django import forms
from django.http import HttpRequest

from tomlab.core.text import digest
from tomlab.errors import InputError
from tomlab.tables import check_file_size
from tomlab.tables.charsets import ENCODINGS, LegacyText, legacy_text

_CHOICES = [("", "Find it out"), *sorted(ENCODINGS.items(), key=lambda pair: pair[1])]


def encoding_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        label="Text encoding",
        choices=_CHOICES,
        required=False,
        help_text="Only for a file that is not Unicode, if its letters come out wrong.",
    )


@dataclass
class EncodingCheck:
    """What parts/encoding.html shows. A tick holds only for the lines that stood beside it."""

    request: HttpRequest
    texts: list[LegacyText]

    @property
    def mark(self) -> str:
        return digest(repr(self.texts))

    @property
    def is_confirmed(self) -> bool:
        sent = self.request.POST or self.request.GET
        return not self.texts or sent.get("encoding_confirmed") == self.mark

    @property
    def query(self) -> dict[str, str]:
        """What carries a tick through a redirect."""
        return {"encoding_confirmed": self.mark} if self.texts and self.is_confirmed else {}

    @property
    def field(self) -> forms.BoundField:
        return _EncodingForm(self.request.POST)["encoding"]

    def require_confirmed(self) -> None:
        if not self.is_confirmed:
            raise InputError("Check that the file's letters read correctly, and tick the box.")


class _EncodingForm(forms.Form):
    encoding = encoding_field()


def check_of_sent_files(request: HttpRequest) -> EncodingCheck:
    texts = []
    for file in request.FILES.values():
        assert not isinstance(file, list)
        check_file_size(file.size or 0, str(file.name))
        if text := legacy_text(file.read(), str(file.name), request.POST.get("encoding", "")):
            texts.append(text)
        file.seek(0)
    return EncodingCheck(request, texts)
