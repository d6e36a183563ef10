from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from recommender.api import account, films, ratings, recommendations

version_1 = [
    path("tokens/", account.Tokens.as_view()),
    path("me/", account.Me.as_view()),
    path("me/ratings/", ratings.MyRatings.as_view()),
    path("me/ratings/<int:movie_id>/", ratings.MyRating.as_view()),
    path("me/recommendations/", recommendations.MyRecommendations.as_view()),
    path("movies/", films.FilmList.as_view()),
    path("movies/<int:movie_id>/", films.FilmDetail.as_view()),
    path("movies/<int:movie_id>/similar/", films.SimilarFilms.as_view()),
]

urlpatterns = [
    path("v1/", include(version_1)),
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(template_name="api_docs.html"), name="api-docs"),
]
