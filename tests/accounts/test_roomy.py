import resource

from accounts.roomy import roomy


def page_faults(depth):
    """Of a thousand calls, made from so far down the stack."""
    if depth:
        return page_faults(depth - 1)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    for _ in range(1000):
        (lambda: None)()
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before


def test_at_no_depth_does_each_call_map_memory():
    assert max(map(roomy(page_faults), range(500))) < 500
