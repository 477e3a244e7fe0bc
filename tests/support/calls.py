import cProfile


def calls_to(function, action):
    """How many times `action()` calls a Python function, by whatever name."""
    with cProfile.Profile() as profile:
        action()
    return sum(entry.callcount for entry in profile.getstats() if entry.code is function.__code__)
