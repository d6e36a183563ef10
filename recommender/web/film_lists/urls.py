from django.urls import path

from recommender.web.film_lists import entries, finding, keeping, ordering, reading

LIST = "my/lists/<int:list_id>/"
ENTRY = f"{LIST}films/<int:film_id>/"

urlpatterns = [
    path("my/lists/", keeping.overview, name="lists"),
    path(LIST, reading.show, name="list"),
    path(f"{LIST}add/", finding.find_films, name="find-for-list"),
    path(f"{LIST}order/", ordering.arrange, name="arrange-list"),
    path(f"{LIST}edit/", keeping.edit, name="edit-list"),
    path(f"{LIST}share/", keeping.share, name="share-list"),
    path(f"{LIST}delete/", keeping.delete, name="delete-list"),
    path(f"{ENTRY}add/", entries.add, name="add-to-list"),
    path(f"{ENTRY}remove/", entries.remove, name="remove-from-list"),
    path(f"{ENTRY}put-back/", entries.put_back, name="put-back-on-list"),
    path(f"{ENTRY}move/", ordering.move, name="move-on-list"),
    path("films/<int:film_id>/lists/", entries.choose_lists, name="choose-lists"),
]
