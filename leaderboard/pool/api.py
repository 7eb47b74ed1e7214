from django.conf import settings
from django.db.models import QuerySet
from django.urls import reverse
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.viewsets import ReadOnlyModelViewSet

from leaderboard.models import Release, TaskSet
from leaderboard.pool.releases import counted_releases


class ReleaseSerializer(serializers.ModelSerializer):
    public_tasks = serializers.IntegerField()
    private_tasks = serializers.IntegerField()
    tier_sizes = serializers.DictField(child=serializers.IntegerField(), help_text="Of a reported release only.")
    credit_url = serializers.CharField(help_text="Empty where there is none.")
    inputs = serializers.SerializerMethodField(help_text="The zip of its public tasks. It needs no token.")

    class Meta:
        model = Release
        fields = read_only_fields = [
            *["slug", "name", "kind", "number", "published_at", "public_tasks", "private_tasks", "tier_sizes"],
            *["digest", "canary", "seed", "changelog", "credit", "credit_url", "inputs"],
        ]

    def get_inputs(self, release: Release) -> str | None:
        url = settings.SITE_URL + reverse("download-inputs", args=[release.slug, TaskSet.PUBLIC])
        return url if vars(release)["public_tasks"] else None


class Releases(ReadOnlyModelViewSet):
    """The current release comes first. Private tasks are only counted."""

    permission_classes = [AllowAny]
    serializer_class = ReleaseSerializer
    lookup_field = lookup_value_converter = "slug"

    def get_queryset(self) -> QuerySet[Release]:
        return counted_releases()
