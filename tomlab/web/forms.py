"""How forms look, and how they show the errors of the functions that they call."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.forms import BaseForm
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest

from tomlab.errors import InputError


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


@contextmanager
def problems_on(form: BaseForm) -> Iterator[None]:
    """Show an InputError above the form, and go on after the block."""
    try:
        yield
    except InputError as error:
        for problem in error.problems:
            form.add_error(None, problem)


@contextmanager
def problems_as_messages(request: HttpRequest) -> Iterator[None]:
    """The same for a bare button: the problems appear on the next page."""
    try:
        yield
    except InputError as error:
        for problem in error.problems:
            messages.error(request, problem)
