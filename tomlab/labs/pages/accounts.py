"""A user's own account, and the administrator's list of all accounts."""

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from tomlab.labs import accounts, links, mailing, studies, throttling, tokens
from tomlab.labs.access import admin_page
from tomlab.labs.audit import actor_of, record, user_of
from tomlab.labs.forms import AddressForm, NameForm, TokenForm, explain_passwords
from tomlab.labs.models import User
from tomlab.web.addresses import shareable_url
from tomlab.web.forms import problems_as_messages


@login_required
def account(request: HttpRequest) -> HttpResponse:
    user, by = user_of(request), actor_of(request)
    sent = {request.POST.get("form"): request.POST}
    if sent.keys() & {"password", "address"}:
        try:
            throttling.count_confirmation(user)
        except throttling.TooManyAttempts as refusal:
            messages.error(request, str(refusal))
            return redirect("account")
    name_form = NameForm(sent.get("name"), instance=User.objects.get(pk=user.pk))
    password_class = PasswordChangeForm if user.has_usable_password() else SetPasswordForm
    password_form = password_class(user, sent.get("password"))
    explain_passwords(password_form, "new_password1", "new_password2")
    for field in password_form.fields.values():
        field.widget.attrs.pop("autofocus", None)
    token_form = TokenForm(sent.get("token"))
    address_form = AddressForm(user, sent.get("address"))

    if name_form.is_valid():
        name_form.save()
        record(by, "changed their name")
        messages.success(request, "Your name is saved.")
    elif password_form.is_valid():
        update_session_auth_hash(request, password_form.save())
        links.end_reset_links(user)
        record(by, "changed their password")
        messages.success(request, "Your new password is set.")
        return throttling.remember_browser(redirect("account"), user)
    elif address_form.is_valid():
        User.objects.filter(pk=user.pk).update(email=address_form.cleaned_data["email"])
        links.end_reset_links(user)  # they may lie in the old mailbox
        record(by, "changed their e-mail address")
        messages.success(request, "Your e-mail address is saved.")
    elif token_form.is_valid():
        secret = tokens.create_token(user, name=token_form.cleaned_data["purpose"], by=by)
        messages.success(request, "Copy your token now; it will not be shown again.")
        messages.info(request, secret, extra_tags="secret")
    else:
        forms: dict[str, object] = {
            "name_form": name_form,
            "password_form": password_form,
            "token_form": token_form,
        }
        if user.email or (mailing.can_send() and user.has_usable_password()):
            forms["address_form"] = address_form
        return render(request, "labs/account.html", {**forms, "tokens": user.tokens.all()})
    return redirect("account")


@login_required
@require_POST
def revoke_token(request: HttpRequest, token: int) -> HttpResponse:
    tokens.revoke_token(get_object_or_404(user_of(request).tokens, pk=token), by=actor_of(request))
    messages.success(request, "The token no longer works.")
    return redirect("account")


@admin_page
def users(request: HttpRequest) -> HttpResponse:
    return render(request, "labs/users.html", {"users": accounts.all_accounts().order_by("name")})


@admin_page
@require_POST
def make_reset_link(request: HttpRequest, user: int) -> HttpResponse:
    owner = get_object_or_404(accounts.all_accounts(), pk=user)
    with problems_as_messages(request):
        path = links.reset_link(owner, by=actor_of(request))
        messages.success(request, f"Send this link to {owner}. It works once, within a day.")
        messages.info(request, shareable_url(request, path), extra_tags="secret")
    return redirect("users")


@admin_page
@require_POST
def set_admin(request: HttpRequest, user: int) -> HttpResponse:
    other = get_object_or_404(accounts.all_accounts(), pk=user)
    with problems_as_messages(request):
        accounts.set_admin(other, request.POST.get("is_admin") == "yes", by=actor_of(request))
    return redirect("users")


@admin_page
@require_POST
def set_active(request: HttpRequest, user: int) -> HttpResponse:
    other = get_object_or_404(accounts.all_accounts(), pk=user)
    with problems_as_messages(request):
        unled = studies.studies_without_lead()
        accounts.set_active(other, request.POST.get("is_active") == "yes", by=actor_of(request))
        ability = "can sign in again" if other.is_active else "can no longer sign in"
        messages.success(request, f"{other} {ability}.")
        for study in studies.studies_without_lead():
            if study not in unled:
                messages.warning(request, f"{study} now has no lead. Take it up on your home page.")
    return redirect("users")
