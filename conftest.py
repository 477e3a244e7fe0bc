pytest_plugins = ["tests.support.needs", "tests.support.browser", "tests.support.site"]
