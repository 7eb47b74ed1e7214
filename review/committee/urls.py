from django.urls import include, path

from review.committee import views, voting

SKIP = {"way": voting.skip, "done": "“{}” is now last in your queue."}
ABSTAIN = {"way": voting.abstain, "done": "You abstained on “{}”."}
RECUSE = {"way": voting.declare_conflict, "done": "You will not be asked about “{}” again."}

of_a_version = [
    path("vote/", views.vote, name="vote"),
    path("settle/", views.settle, name="settle"),
    path("skip/", views.stand_aside, SKIP, name="skip"),
    path("abstain/", views.stand_aside, ABSTAIN, name="abstain"),
    path("conflict/", views.stand_aside, RECUSE, name="declare-conflict"),
]

urlpatterns = [
    path("", views.queue, name="committee-queue"),
    path("<slug:slug>/", views.ballot, name="ballot"),
    path("<slug:slug>/next/", views.next_task, name="next-ballot"),
    path("<slug:slug>/<int:number>/", include(of_a_version)),
]
