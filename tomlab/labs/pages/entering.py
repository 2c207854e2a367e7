"""The pages behind secret links."""

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.forms import SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from tomlab.labs import links, throttling
from tomlab.labs.audit import user_of
from tomlab.labs.forms import AccountForm, explain_passwords
from tomlab.labs.models import Link
from tomlab.web.forms import problems_as_messages, problems_on


def follow_link(request: HttpRequest, secret: str) -> HttpResponse:
    link = links.find_link(secret)
    if link is None:
        return render(request, "labs/link_spent.html", status=410)
    if link.kind == Link.Kind.DEMO:
        login(request, link.user)
        return _onward(link)
    if link.kind == Link.Kind.INVITATION and request.user.is_authenticated:
        return _join(request, link)
    return _set_credentials(request, link)


def _join(request: HttpRequest, link: Link) -> HttpResponse:
    if request.method == "POST":
        with problems_as_messages(request):
            links.redeem(link, user_of(request))
            return _onward(link)
    return render(request, "labs/join.html", {"link": link})


def _set_credentials(request: HttpRequest, link: Link) -> HttpResponse:
    form: AccountForm | SetPasswordForm
    if link.user:
        form = SetPasswordForm(link.user, request.POST or None)
        explain_passwords(form, "new_password1", "new_password2")
    else:
        form = AccountForm(request.POST or None)
    if form.is_valid():
        with problems_on(form):
            user = form.save(commit=False)
            address = user.email
            links.redeem(link, user)
            login(request, user)
            if link.user:
                messages.success(request, "Your new password is set.")
            if address != user.email:
                messages.warning(
                    request,
                    f"{address} was taken off your account, in case someone else had set it. "
                    "If it is yours, enter it again under Account.",
                )
            return throttling.remember_browser(_onward(link), user)
    return render(request, "labs/credentials.html", {"link": link, "form": form})


def _onward(link: Link) -> HttpResponse:
    return redirect(link.study.url if link.study else "home")
