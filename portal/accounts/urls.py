from django.urls import include, path

from portal.accounts import views

urlpatterns = [
    path("account/", views.profile, name="profile"),
    path("account/tokens/", views.tokens, name="tokens"),
    path("account/tokens/<int:pk>/revoke/", views.revoke, name="revoke-token"),
    path("account/", include("allauth.urls")),
    path("people/", views.people, name="people"),
    path("people/<int:pk>/", views.access, name="person-access"),
]
