from django.urls import path

from portal.uploads import tus, views

urlpatterns = [
    path("api/v1/uploads/", tus.UploadsView.as_view(), name="uploads"),
    path("api/v1/uploads/<uuid:id>/", tus.UploadView.as_view(), name="upload"),
    path("uploads/to/<slug:slug>/", views.add_whole_files, name="add-whole-files"),
    path("uploads/to/<slug:slug>/pending/", views.pending, name="pending-uploads"),
    path("uploads/<uuid:id>/dismiss/", views.dismiss, name="dismiss-upload"),
]
