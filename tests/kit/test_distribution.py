import tomllib

from tests.support.site import CHECKOUT


def test_the_site_depends_on_all_that_the_kit_does():
    site, kit = (tomllib.loads((CHECKOUT / folder / "pyproject.toml").read_text())["project"] for folder in ("", "kit"))
    assert set(kit["dependencies"]) <= set(site["dependencies"])
