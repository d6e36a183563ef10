"""Watching together."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from recommender.http.requests import member, own_group, viewer
from recommender.services import groups
from recommender.services.errors import Refusal
from recommender.services.film_lists import keeping
from recommender.services.recommending import together
from recommender.services.recommending.together import Audience
from recommender.web import tiles
from recommender.web.actions import action, asked_first
from recommender.web.filters import FilterForm

LISTS_NAMED = 8


class GroupForm(forms.Form):
    name = forms.CharField(label="Call it", max_length=60, required=False)


class MemberForm(forms.Form):
    member = forms.CharField(max_length=150)


def _answer_in(request: HttpRequest) -> bool | None:
    """Whether the group may leave out what they have seen, or None if they did not say."""
    return {"true": True, "false": False}.get(request.POST.get("leave_out_seen", ""))


@require_safe
@login_required
def overview(request: HttpRequest) -> HttpResponse:
    user = member(request)
    context = {"groups": groups.groups_of(user), "asking": groups.groups_asking(user)}
    return render(request, "together/overview.html", context)


@action
def start(request: HttpRequest) -> HttpResponse:
    form = GroupForm(request.POST)
    if not form.is_valid():
        raise Refusal(str(form.errors["name"][0]))
    group = groups.start_group(member(request), form.cleaned_data["name"], leave_out_seen=_answer_in(request))
    return redirect("group", group.pk)


@require_safe
def invitation(request: HttpRequest, link: str) -> HttpResponse:
    group = groups.invited_by(link).first()
    user = viewer(request)
    if group and user and group.members.contains(user):
        return redirect("group", group.pk)
    context = {"group": group, "next": request.path if group else ""}
    return render(request, "together/invitation.html", context, status=200 if group else 404)


@action
def join(request: HttpRequest, link: str) -> HttpResponse:
    return redirect("group", groups.join(member(request), link, leave_out_seen=_answer_in(request)).pk)


@require_safe
@login_required
def joint_list(request: HttpRequest, group_id: int) -> HttpResponse:
    group = own_group(request, group_id)
    form = FilterForm(request)
    audience = Audience.of(group, member(request))
    films = together.joint_list(audience, form.length, form.filters) if form.is_valid() else []
    link = request.build_absolute_uri(reverse("group-invitation", args=[group.link])) if group.link else None
    context = form.context(joint_tiles(request, audience, films))
    about = {"group": group, "link": link, "audience": audience, "age_limit": audience.age_limit}
    context["has_answered"] = group.answered.contains(audience.viewer)
    context["watchlist_sharers"] = group.watchlist_sharers.filter(is_active=True).order_by("username")
    context["film_lists"] = keeping.lists_of(audience.viewer).filter(group=group).only("name")[:LISTS_NAMED]
    return render(request, "together/group.html", context | about)


def joint_tiles(request: HttpRequest, audience: Audience, film_ids: list[int]) -> list[tiles.Tile]:
    shown = tiles.shared_by(audience.members, tiles.tiles_in_place(request, film_ids))
    names = together.seen_by(audience, film_ids)
    for tile in shown:
        if tile.film.pk in names:
            tile.note = f"Seen by {', '.join(names[tile.film.pk])}"
    return shown


@action
def answer(request: HttpRequest, group_id: int) -> None:
    group, leave_out_seen = own_group(request, group_id), _answer_in(request)
    if leave_out_seen is None:
        raise Refusal("Say whether the group may leave out what you have seen.")
    groups.answer(member(request), group, leave_out_seen=leave_out_seen)
    outcome = "leaves out what you have seen" if leave_out_seen else "is told nothing of what you have seen"
    messages.success(request, f"“{group}” {outcome}.")


@action
def share_seen(request: HttpRequest, group_id: int) -> None:
    groups.share_seen(member(request), own_group(request, group_id), is_sharing="share" in request.POST)


@action
def share_watchlist(request: HttpRequest, group_id: int) -> None:
    groups.share_watchlist(member(request), own_group(request, group_id), is_sharing="share" in request.POST)


@action
def set_link(request: HttpRequest, group_id: int) -> None:
    groups.set_link(member(request), own_group(request, group_id), is_open="renew" in request.POST)


def _ask_to_remove(request: HttpRequest, group_id: int) -> HttpResponse:
    group, host = own_group(request, group_id), member(request)
    others = {user.username: user for user in group.members.all() if user != host}
    leaver = others.get(request.GET.get("member", ""))
    if leaver is None or group.host != host:
        return redirect("group", group.pk)
    return render(request, "together/remove.html", {"group": group, "leaver": leaver})


@asked_first(_ask_to_remove)
@action
def remove_member(request: HttpRequest, group_id: int) -> None:
    group = own_group(request, group_id)
    form = MemberForm(request.POST)
    if not form.is_valid():
        raise Refusal("Choose someone to remove.")
    removed = groups.remove_member(member(request), group, form.cleaned_data["member"])
    about_link = " The group has a new link." if group.link else ""
    messages.success(request, f"{removed} is no longer in the group.{about_link}")


def _ask_to_leave(request: HttpRequest, group_id: int) -> HttpResponse:
    return render(request, "together/leave.html", {"group": own_group(request, group_id)})


@asked_first(_ask_to_leave)
@action
def leave(request: HttpRequest, group_id: int) -> HttpResponse:
    groups.leave(member(request), own_group(request, group_id))
    messages.success(request, "You have left that group.")
    return redirect("together")
