from django.http import Http404, HttpResponse
from django.shortcuts import render

from studio.accounts.access import ANYONE, allow
from studio.lib.web import Request
from studio.manual import pages


# The forms for signing in link here too, and it holds nothing of this studio's.
@allow(get=ANYONE)
def manual(request: Request, name: str = pages.CONTENTS) -> HttpResponse:
    if name not in pages.names():
        raise Http404
    return render(request, "manual/page.html", {"page": pages.read(name), "contents": pages.contents()})
