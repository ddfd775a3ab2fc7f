from django.urls import include, path

from agents.pages import access, editor, listing, versions

one_agent = [
    path("", editor.editor, name="agent"),
    path("draft/", editor.save_draft, name="save-draft"),
    path("discard/", editor.discard, name="discard-draft"),
    path("publish/", versions.publish, name="publish-agent"),
    path("history/", versions.history, name="agent-history"),
    path("history/<int:number>/restore/", versions.restore, name="restore-version"),
    path("used-by/", listing.used_by, name="agent-used-by"),
    path("archive/", listing.archive, name="archive-agent"),
    path("delete/", listing.delete, name="delete-agent"),
]

urlpatterns = [
    path("", include("agents.providers.urls")),
    path("agents/<slug:kind>/", listing.agents, name="agents"),
    path("agents/<slug:kind>/new/", listing.new_agent, name="new-agent"),
    path("agents/<slug:kind>/<int:pk>/", include(one_agent)),
    path("script-access/", access.script_access, name="script-access"),
    path("script-access/consent/", access.consent, name="script-consent"),
    path("script-access/hosts/new/", access.edit_host, name="new-host"),
    path("script-access/hosts/<int:pk>/", access.edit_host, name="host"),
    path("script-access/hosts/<int:pk>/delete/", access.delete_host, name="delete-host"),
]
