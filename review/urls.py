from django.urls import include, path

urlpatterns = [
    path("", include("review.dry_run.urls")),
    path("", include("review.committee.urls")),
]
