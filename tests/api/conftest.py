import pytest
from drf_spectacular.generators import SchemaGenerator
from rest_framework.test import APIClient

from accounts import tokens


@pytest.fixture
def api(organiser):
    client = APIClient()
    client.credentials(HTTP_AUTHORIZATION=f"Bearer {tokens.issue(organiser, 'script')}")
    return client


@pytest.fixture(scope="session")
def schema():
    return SchemaGenerator().get_schema(public=True)
