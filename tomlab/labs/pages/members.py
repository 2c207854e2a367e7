"""A study's members and invitations."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from tomlab.labs import links, mailing, studies
from tomlab.labs.access import lead_page
from tomlab.labs.audit import actor_of
from tomlab.labs.forms import InvitationForm
from tomlab.labs.models import Link, Membership, Study
from tomlab.web.addresses import is_on_this_machine, shareable_url
from tomlab.web.forms import problems_as_messages


@lead_page
def members(request: HttpRequest, study: Study) -> HttpResponse:
    form = InvitationForm(request.POST or None)
    if form.is_valid():
        roles, address = form.cleaned_data["roles"], form.cleaned_data.get("email", "")
        path = links.invite(
            study,
            lead="lead" in roles,
            rater="rater" in roles,
            meant_for=form.cleaned_data["meant_for"] or address,
            by=actor_of(request),
        )
        news = "Copy this link now; it is not shown again."
        if address:
            with problems_as_messages(request):
                mailing.send_invitation(study, path, to=address, roles=roles, by=actor_of(request))
                news = f"This link was sent to {address}."
        messages.success(request, f"{news} It lets one person in, for 14 days.")
        messages.info(request, shareable_url(request, path), extra_tags="secret")
        return redirect("members", study.slug)
    context = {
        "study": study,
        "form": form,
        "members": Membership.objects.current().filter(study=study).select_related("user"),
        "invitations": links.open_invitations(study),
        "only_this_machine": is_on_this_machine(shareable_url(request, "/")),
    }
    return render(request, "labs/members.html", context)


@lead_page
@require_POST
def change_member(request: HttpRequest, study: Study, user: int) -> HttpResponse:
    member = get_object_or_404(Membership.objects.current(), study=study, user=user).user
    by, roles = actor_of(request), request.POST.getlist("roles")
    with problems_as_messages(request):
        if "remove" in request.POST:
            studies.remove_member(study, member, by=by)
            messages.success(request, f"{member} is no longer a member. Their ratings are kept.")
        else:
            studies.set_roles(study, member, lead="lead" in roles, rater="rater" in roles, by=by)
            messages.success(request, f"The roles of {member} are saved.")
        if member == by.user and ("remove" in request.POST or "lead" not in roles):
            return redirect("home")
    return redirect("members", study.slug)


@lead_page
@require_POST
def withdraw_invitation(request: HttpRequest, study: Study, invitation: int) -> HttpResponse:
    link = get_object_or_404(study.links, pk=invitation, kind=Link.Kind.INVITATION)
    links.withdraw_invitation(link, by=actor_of(request))
    messages.success(request, "The invitation no longer works.")
    return redirect("members", study.slug)
