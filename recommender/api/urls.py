from django.urls import URLPattern, URLResolver, include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from recommender.api import (
    account,
    diary,
    feed,
    films,
    groups,
    history,
    imports,
    one_off,
    recommendations,
    tonight,
)
from recommender.models import Connection, Mark

version_1: list[URLPattern | URLResolver] = [
    path("tokens/", account.Tokens.as_view()),
    path("me/", account.Me.as_view()),
    path("me/ratings/", history.MyRatings.as_view()),
    path("me/ratings/<int:movie_id>/", history.MyRating.as_view()),
    path("me/diary/", diary.MyDiary.as_view()),
    path("me/diary/<int:viewing_id>/", diary.MyViewing.as_view()),
    path("me/recommendations/", recommendations.MyRecommendations.as_view()),
    path("me/ask/", recommendations.MyAnswer.as_view()),
    path("me/recommendations/new/", recommendations.MyNewFilms.as_view()),
    *(path(f"me/{kind}/", history.MyMarks.as_view(kind=kind)) for kind in Mark.Kind.values),
    *(path(f"me/{kind}/<int:movie_id>/", history.MyMark.as_view(kind=kind)) for kind in Mark.Kind.values),
    path("me/shelves/", tonight.MyShelves.as_view()),
    path("me/tonight/", tonight.MyTonight.as_view()),
    path("me/resting/", tonight.MyRests.as_view()),
    path("me/resting/<int:movie_id>/", tonight.MyRest.as_view()),
    path("me/preferences/", account.MyPreferences.as_view()),
    path("me/taste/", history.MyTaste.as_view()),
    path("me/movies/", films.AddFilm.as_view()),
    path("me/movies/<int:movie_id>/", films.MendFilm.as_view()),
    path("me/imports/", imports.MyImports.as_view()),
    path("me/imports/add-missing/", imports.AddMissing.as_view()),
    path("me/imports/<int:import_id>/", imports.MyImport.as_view()),
    path("me/imports/<int:import_id>/undo/", imports.UndoImport.as_view()),
    path("me/imports/<int:import_id>/rows/", imports.ImportRows.as_view()),
    path("me/imports/<int:import_id>/rows/<int:row_id>/", imports.SettleRow.as_view()),
    path("me/connections/", account.MyConnections.as_view()),
    *(
        path(f"me/connections/{service}/sync/", account.SyncConnection.as_view(service=service))
        for service in Connection.Service.values
    ),
    path("me/export/", imports.MyExport.as_view()),
    path("me/lists/<int:list_id>/export/", imports.ListExport.as_view()),
    path("me/groups/", groups.MyGroups.as_view()),
    path("me/groups/join/", groups.JoinGroup.as_view()),
    path("me/groups/<int:group_id>/", groups.MyGroup.as_view()),
    path("me/groups/<int:group_id>/members/<str:username>/", groups.GroupMember.as_view()),
    path("me/groups/<int:group_id>/link/", groups.GroupLink.as_view()),
    path("me/groups/<int:group_id>/consent/", groups.GroupConsent.as_view()),
    path("me/groups/<int:group_id>/sharing/", groups.GroupSharing.as_view()),
    path("me/groups/<int:group_id>/watchlist/", groups.GroupWatchlist.as_view()),
    path("me/groups/<int:group_id>/recommendations/", groups.GroupRecommendations.as_view()),
    path("me/feed/", feed.MyFeed.as_view()),
    path("me/delete/", account.DeleteMe.as_view()),
    path("feeds/<str:secret>/", feed.FeedItems.as_view(), name="feed"),
    path("movies/", films.FilmList.as_view()),
    path("movies/<int:movie_id>/", films.FilmDetail.as_view()),
    path("movies/<int:movie_id>/similar/", recommendations.SimilarFilms.as_view()),
    path("recommendations/", one_off.OneOffRecommendations.as_view()),
    path("users/<str:username>/recommendations/", recommendations.MemberRecommendations.as_view()),
    path("datasets/<str:dataset>/", include("recommender.api.clients.urls")),
]

urlpatterns = [
    path("v1/", include(version_1)),
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(template_name="api_docs.html"), name="api-docs"),
]
