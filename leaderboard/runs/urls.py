from django.urls import path

from leaderboard.runs.views import analysing, operating, viewer

urlpatterns = [
    path("runs/", operating.runs, name="runs"),
    path("runs/agents/new/", operating.new_agent, name="new-agent"),
    path("runs/agents/<int:pk>/", operating.agent, name="agent"),
    path("runs/agents/<int:pk>/remove/", operating.remove, name="remove-agent"),
    path("runs/attempts/<int:pk>/", operating.planned_attempt, name="planned-attempt"),
    path("runs/<int:pk>/", operating.run, name="run"),
    path("runs/<int:pk>/cancel/", operating.cancel, name="cancel-run"),
    path("runs/<int:pk>/resume/", operating.resume, name="resume-run"),
    path("analysis/", analysing.analysis, name="analysis"),
    path("analysis/<int:pk>/", analysing.entry_attempts, name="entry-attempts"),
    path("analysis/<int:pk>/runs.zip", analysing.export, name="export-runs"),
    path("analysis/<int:pk>/suggest/", analysing.suggest_causes, name="suggest-causes"),
    path("analysis/<int:pk>/publish/", analysing.publish, name="publish-trajectories"),
    path("trajectories/<int:pk>/", viewer.trajectory, name="trajectory"),
    path("trajectories/<int:pk>/files/<path:path>", viewer.trajectory_file, name="trajectory-file"),
    path("trajectories/<int:pk>/output.zip", viewer.output, name="trajectory-output"),
    path("trajectories/<int:pk>/cause/", viewer.set_cause, name="set-cause"),
    path("trajectories/<int:pk>/suggest/", viewer.suggest_cause, name="suggest-cause"),
    path("trajectories/<int:pk>/publish/", viewer.publish, name="publish-trajectory"),
]
