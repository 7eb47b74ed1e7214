from django.urls import include, path

from review.solves import solver_views, views

of_a_solve = [
    path("", solver_views.page, name="solve"),
    path("progress/", solver_views.progress, name="solve-progress"),
    path("accept/", solver_views.accept, name="accept-solve"),
    path("decline/", solver_views.decline, name="decline-solve"),
    path("files/", solver_views.download, name="solve-files"),
    path("withdraw/", views.withdraw, name="withdraw-solve"),
    path("decide/", views.decision, name="decide-solve"),
    path("keep/", views.keep, name="keep-solve"),
    path("output.zip", views.output, name="solve-output"),
]

urlpatterns = [
    path("solves/<int:solve>/", include(of_a_solve)),
    path("submissions/<slug:slug>/solves/ask/", views.ask, name="ask-solve"),
    path("submissions/<slug:slug>/solves/activity/", views.activity, name="solves-activity"),
]
