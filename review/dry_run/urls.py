from django.urls import include, path

from review.dry_run import views
from review.models import Delivery

of_a_version = [
    path("audit/", views.audit, name="run-audit"),
    path("audit/<int:pk>/mend/", views.mend, name="mend-finding"),
    path("write/", views.write_file, name="write-file"),
    path("remove/", views.remove_file, name="remove-file"),
    path("add/", views.upload, {"purpose": Delivery.Purpose.ADD}, name="add-files"),
    path("replace/", views.upload, {"purpose": Delivery.Purpose.REPLACE}, name="replace-folder"),
    path("software/", views.choose_software, name="choose-software"),
    path("software/check/", views.check_software, name="check-software"),
    path("try-output/", views.upload, {"purpose": Delivery.Purpose.TRY}, name="try-output"),
    path("try-agent/", views.try_agent, name="try-agent"),
    path("waive/<slug:fingerprint>/", views.waive, name="waive-finding"),
    path("pass/", views.pass_on, name="pass-dry-run"),
    path("send-back/", views.send_back, name="send-back"),
]

urlpatterns = [
    path("", views.queue, name="dry-run-queue"),
    path("<slug:slug>/", views.workbench, name="dry-run"),
    path("<slug:slug>/activity/", views.activity, name="dry-run-activity"),
    path("<slug:slug>/claim/", views.claim, name="claim-task"),
    path("<slug:slug>/release/", views.release, name="release-task"),
    path("<slug:slug>/<int:number>/", include(of_a_version)),
]
