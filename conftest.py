pytest_plugins = ["tests.support.browser", "tests.support.needs", "tests.support.site"]
