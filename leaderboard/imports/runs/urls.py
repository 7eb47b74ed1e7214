from django.urls import include, path
from rest_framework.routers import SimpleRouter

from leaderboard.imports.runs import api, views

router = SimpleRouter(use_regex_path=False)
router.register("run-imports", api.RunImports, "api-run-import")

urlpatterns = [
    path("my/imports/", views.run_imports, name="run-imports"),
    path("my/imports/<int:pk>/", views.run_import, name="run-import"),
    path("api/v1/", include(router.urls)),
]
