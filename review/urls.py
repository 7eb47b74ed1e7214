from django.urls import include, path

from review.views import files, overview, status

of_a_task = [
    path("", status.status, name="task"),
    path("submit/", status.submit, name="submit-task"),
    path("withdraw/", status.withdraw, name="withdraw-task"),
    path("resume/", status.resume, name="resume-task"),
    path("comment/", status.comment, name="comment"),
    path("reopen/", status.reopen, name="reopen-task"),
    path("drop-correction/", status.drop_correction, name="drop-correction"),
    path("auto-review/", status.review_progress, name="auto-review"),
    path("<int:number>/override/", status.override, name="override-review"),
    path("<int:number>/folder.zip", files.folder, name="version-folder"),
    path("<int:number>/files/<int:pk>/", files.download, name="version-file"),
    path("<int:number>/files/<int:pk>/preview/", files.preview, name="version-preview"),
]

urlpatterns = [
    path("api/v1/review/", include("review.api.urls")),
    path("pipeline/", overview.pipeline, name="pipeline"),
    path("pipeline/answer-keys/", overview.key_log, name="key-log"),
    path("submissions/<slug:slug>/", include(of_a_task)),
    path("", include("review.solves.urls")),
    path("dry-runs/", include("review.dry_run.urls")),
    path("committee/", include("review.committee.urls")),
]
