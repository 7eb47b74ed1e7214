"""What all forms share."""

from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, QueryDict


class Renderer(TemplatesSetting):
    """Makes `{{ form }}` and `{{ form.field.as_field_group }}` look the same on every page."""

    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


def posted(request: HttpRequest) -> QueryDict | None:
    """The data to bind a form to: none unless this is a POST, even an empty one."""
    return request.POST if request.method == "POST" else None
