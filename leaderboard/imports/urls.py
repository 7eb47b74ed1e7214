from django.urls import path

from leaderboard.imports import views
from leaderboard.imports.private.views import task_imports

urlpatterns = [
    path("pool/import/", task_imports, name="task-imports"),
    path("pool/imported/", views.task_list, name="imported-tasks"),
    path("pool/imported/<slug:slug>/", views.task_data, name="imported-task"),
]
