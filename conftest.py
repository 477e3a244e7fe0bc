import gc

pytest_plugins = ["tests.support.browser", "tests.support.needs", "tests.support.site", "tests.support.mail"]

gc.set_threshold(10_000)  # As `upcard` does.


def pytest_collection_finish():
    gc.freeze()  # Or each full collection walks all that was imported.
