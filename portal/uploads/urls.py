from django.urls import path

from portal.uploads import tus, views

urlpatterns = [
    path("api/v1/uploads/", tus.UploadsView.as_view(), name="uploads"),
    path("api/v1/uploads/<uuid:id>/", tus.UploadView.as_view(), name="upload"),
    path("uploads/to/<slug:slug>/", views.add_whole_files, name="add-whole-files"),
    path("uploads/to/<slug:slug>/pending/", views.pending, name="pending-uploads"),
    path("uploads/to/<slug:slug>/chosen/", views.chosen, name="chosen-files"),
    path("uploads/to/<slug:slug>/chosen/dismiss/", views.dismiss_awaited, name="dismiss-awaited-files"),
    path("uploads/<uuid:id>/dismiss/", views.dismiss, name="dismiss-upload"),
]
