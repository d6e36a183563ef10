from django.contrib.auth.views import LogoutView
from django.urls import path

from recommender.web import account, actions, films, home, how_it_works, my_films

urlpatterns = [
    path("", home.landing, name="home"),
    path("welcome/", home.welcome, name="welcome"),
    path("for-you/", home.for_you, name="for-you"),
    path("for-you/method/", actions.choose_method, name="choose-method"),
    path("how-it-works/", how_it_works.how_it_works, name="how-it-works"),
    path("films/", films.browse, name="browse"),
    path("films/<int:film_id>/", films.detail, name="film"),
    path("films/<int:film_id>/why/", films.why, name="why"),
    path("films/<int:film_id>/rate/", actions.rate, name="rate"),
    path("films/<int:film_id>/skip/", actions.skip, name="skip"),
    path("films/<int:film_id>/undo/<checkpoint>/", actions.go_back, name="undo"),
    path("my/ratings/", my_films.my_ratings, name="my-ratings"),
    path("sign-up/", account.sign_up, name="sign-up"),
    path("sign-up/<invitation>/", account.sign_up, name="invitation"),
    path("sign-in/", account.SignIn.as_view(), name="sign-in"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("reset/", account.AskForReset.as_view(), name="password_reset"),
    path("reset/<uidb64>/<token>/", account.SetNewPassword.as_view(), name="password_reset_confirm"),
    path("account/", account.overview, name="account"),
    path("account/email/", account.change_email, name="change-email"),
    path("account/password/", account.ChangePassword.as_view(), name="change-password"),
    path("account/tokens/<int:token_id>/revoke/", account.revoke_token, name="revoke-token"),
]
