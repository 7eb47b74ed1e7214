from django.http import HttpResponse
from django.urls import path

urlpatterns = [path("submissions/<int:pk>/", lambda request, pk: HttpResponse(), name="submission")]
