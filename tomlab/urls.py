from django.urls import include, path
from django.views.generic import TemplateView
from drf_spectacular.views import SpectacularAPIView

from tomlab.tools.health import health
from tomlab.web.api import CachedGenerator
from tomlab.web.manual import manual

_schema = SpectacularAPIView.as_view(generator_class=CachedGenerator)

# The upper packages are named, not imported: imports run from them to this one.
urlpatterns = [
    path("", include("tomlab.labs.urls")),
    path("", include("tomlab.backups.urls")),
    path("", include("tomlab.trails.urls")),
    path("", include("runs.urls")),
    path("", include("scoring.urls")),
    path("help/", manual, name="help"),
    path("help/<path:page>", manual, name="manual"),
    path("health/", health, name="health"),
    path("api/v1/", TemplateView.as_view(template_name="api/browser.html"), name="api-browser"),
    path("api/v1/schema/", _schema, name="api-schema"),
]

handler403 = "tomlab.web.pages.forbidden"
handler500 = "tomlab.web.outages.server_error"
