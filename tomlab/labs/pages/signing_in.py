"""Signing in with a password, and asking for a new one."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from tomlab.labs import links, mailing, throttling
from tomlab.labs.forms import ForgottenForm
from tomlab.web.forms import problems_on


class SignInForm(AuthenticationForm):
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": "This username and password do not match. Capitals count in the password.",
    }
    seconds_to_wait = 0

    def clean(self) -> dict[str, Any]:
        if self.errors or not self.request:
            return self.cleaned_data
        try:
            with throttling.trying_password(self.request, self.cleaned_data["username"]):
                return super().clean()
        except throttling.TooManyAttempts as refusal:
            self.seconds_to_wait = refusal.seconds
            raise ValidationError(
                f"{refusal} A browser in which you have signed in before, or a reset link, "
                "may let you in sooner."
            ) from None


class SignIn(LoginView):
    template_name = "labs/sign_in.html"
    form_class = SignInForm

    def get_context_data(self, **given: Any) -> dict[str, Any]:
        return super().get_context_data(**given, is_new_site=links.needs_first_account())

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        return throttling.remember_browser(super().form_valid(form), form.get_user())

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_invalid(form)
        if isinstance(form, SignInForm) and form.seconds_to_wait:
            response.status_code, response["Retry-After"] = 429, form.seconds_to_wait
        return response


def forgot_password(request: HttpRequest) -> HttpResponse:
    form = ForgottenForm(request.POST or None)
    if mailing.can_send() and form.is_valid():
        with problems_on(form):
            throttling.count_reset_request(request)
            mailing.ask_for_reset(form.cleaned_data["who"])
            messages.success(
                request,
                "If there is such an account, and it has an e-mail address, a link is on its way.",
            )
            return redirect("sign-in")
    context = {"form": form, "can_send": mailing.can_send()}
    return render(request, "labs/forgot_password.html", context)
