from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest

from recommender.admin.base import LargeTableAdmin, MadeElsewhere
from recommender.models import Dataset, DatasetKey, Event, User
from recommender.services import clients, datasets


@admin.register(Dataset)
class DatasetAdmin(MadeElsewhere, LargeTableAdmin):
    list_display = ["name", "kind", "ready", "is_public", "loaded_at"]
    actions = ["delete_selected", "publish", "make_private"]

    @admin.display(description="public", boolean=True)
    def is_public(self, dataset: Dataset) -> bool:
        return not dataset.is_private

    @admin.action(description="Publish: show a client’s films to everyone")
    def publish(self, request: HttpRequest, queryset: QuerySet[Dataset]) -> None:
        self._report(request, "Published", clients.set_published(queryset, is_published=True))

    @admin.action(description="Make private: hide a client’s films")
    def make_private(self, request: HttpRequest, queryset: QuerySet[Dataset]) -> None:
        self._report(request, "Made private", clients.set_published(queryset, is_published=False))

    def _report(self, request: HttpRequest, done: str, changed: list[Dataset]) -> None:
        for dataset in changed:
            self.log_change(request, dataset, f"{done}.")
            self.message_user(request, f"{done}: {dataset}.")
        if not changed:
            advice = "Nothing changed: these are so already, or are not a client’s own."
            self.message_user(request, advice, messages.WARNING)

    def also_deleted(self, ids: list[int]) -> dict[str, int]:
        chosen = list(Dataset.objects.filter(pk__in=ids))
        of_clients = {
            "events": Event.objects.filter(user__dataset__in=ids).count(),
            "keys": DatasetKey.objects.filter(dataset__in=ids).count(),
        }
        return {
            "raters, with their ratings": User.objects.filter(dataset__in=ids).count(),
            "films that nothing else uses": datasets.count_films_leaving_with(chosen),
            **{name: count for name, count in of_clients.items() if count},
        }

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Dataset]) -> None:
        datasets.delete_dataset(*queryset)
