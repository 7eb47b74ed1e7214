from django.urls import path

from leaderboard.imports import views

urlpatterns = [
    path("pool/imported/", views.task_list, name="imported-tasks"),
    path("pool/imported/<slug:slug>/", views.task_data, name="imported-task"),
]
