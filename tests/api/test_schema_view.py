import json
from concurrent.futures import ThreadPoolExecutor

from django.test import RequestFactory
from drf_spectacular.views import SpectacularAPIView

from core.api import views


def fetch(view):
    request = RequestFactory().get("/api/schema/?format=json")
    request.session = {}
    return view.as_view()(request)


def test_requests_at_once_share_one_building_of_the_schema():
    views._schema.cache_clear()
    views._rendered.cache_clear()
    with ThreadPoolExecutor(6) as threads:
        responses = list(threads.map(fetch, [views.SchemaView] * 6))
    assert views._schema.cache_info().misses == 1
    stock = fetch(SpectacularAPIView).render()
    assert [json.loads(each.content) for each in responses] == [json.loads(stock.content)] * 6
    assert responses[0]["Content-Type"] == stock["Content-Type"]
