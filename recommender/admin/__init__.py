"""The admin panel. Every write goes through a service, so that it reaches the lists."""

from django.contrib import admin
from django.contrib.auth.models import Group

from recommender.admin import access, datasets, film_lists, films, operations, options, ratings, users
from recommender.admin.base import delete_selected
from recommender.http.sign_in import StaffSignInForm

__all__ = ["access", "builds", "datasets", "film_lists", "films", "options", "ratings", "users"]

admin.site.site_header = admin.site.site_title = "recsite admin"
admin.site.index_title = "Manage the site"
admin.site.login_form = StaffSignInForm
admin.site.add_action(delete_selected)
admin.site.unregister(Group)
