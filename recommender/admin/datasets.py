from functools import partial

from django.contrib import admin
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest

from recommender.admin.base import LargeTableAdmin, MadeElsewhere
from recommender.models import Dataset, User
from recommender.services import datasets


@admin.register(Dataset)
class DatasetAdmin(MadeElsewhere, LargeTableAdmin):
    list_display = ["name", "kind", "ready", "loaded_at"]

    def also_deleted(self, ids: list[int]) -> dict[str, int]:
        return {"raters, with their ratings": User.objects.filter(dataset__in=ids).count()}

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Dataset]) -> None:
        for dataset in list(queryset):
            # Django wraps a deletion in a transaction, which would hold up SQLite's other writers.
            transaction.on_commit(partial(datasets.delete_dataset, dataset))
