"""Every route. The upper apps are named by string, since imports run one way."""

from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from portal import views

urlpatterns = [
    path("desk/", views.desk, name="desk"),
    path("trials/<int:pk>/", views.trial, name="trial"),
    path("trials/<int:pk>/stop/", views.stop_trial, name="stop-trial"),
    path("api/v1/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("api/v1/", SpectacularSwaggerSplitView.as_view(url_name="schema"), name="api-docs"),
    path("", include("portal.accounts.urls")),
    path("", include("portal.operations.urls")),
    path("", include("portal.images.urls")),
    path("", include("portal.outreach.urls")),
    path("", include("portal.drafts.urls")),
    path("", include("portal.uploads.urls")),
    path("", include("review.urls")),
    path("", include("leaderboard.urls")),
]
