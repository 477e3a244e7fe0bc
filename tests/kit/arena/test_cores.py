import subprocess

import pytest

from upcard_kit.arena import cores


@pytest.mark.needs("sandbox")
def test_a_core_shared_with_ten_busy_processes_is_crowded():
    with cores.one_core():
        busy = [subprocess.Popen(["timeout", "5", "yes"], stdout=subprocess.DEVNULL) for _ in range(10)]
        try:
            assert cores.is_crowded()
        finally:
            for process in busy:
                process.terminate()
                process.wait()
