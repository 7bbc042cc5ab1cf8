"""OAI-PMH over HTTP."""

from xml.etree.ElementTree import Element, tostring

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from catalog.oai.arguments import ProtocolError, checked
from catalog.oai.repository import OAI, XSI, Repository, add, datestamp
from catalog.views import origin_of


@csrf_exempt
@require_http_methods(["GET", "HEAD", "POST"])
def oai(request: HttpRequest) -> HttpResponse:
    repository = Repository(origin_of(request))
    root = Element("OAI-PMH", {"xmlns": OAI, **XSI, "xsi:schemaLocation": f"{OAI} {OAI}OAI-PMH.xsd"})
    # Taken before anything is read: a harvester asks next for what has changed from this time on.
    add(root, "responseDate", datestamp(timezone.now()))
    arguments: dict[str, str] = {}
    try:
        arguments = checked(request.POST if request.method == "POST" else request.GET)
        answer = repository.answer(arguments)
    except ProtocolError as error:
        add(root, "request", repository.base_url, None if error.code == "badArgument" else arguments)
        add(root, "error", error.cause, {"code": error.code})
    else:
        add(root, "request", repository.base_url, arguments)
        root.append(answer)
    body = tostring(root, "UTF-8", xml_declaration=True)
    return HttpResponse(body, "text/xml; charset=utf-8", headers={"Cache-Control": "no-cache"})
