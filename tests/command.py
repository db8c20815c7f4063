"""Running the real `wordwell` command."""

import subprocess
import sys
import time

WORDWELL = [sys.executable, "-m", "wordwell"]


def run(*arguments, **options):
    return subprocess.run(
        [*WORDWELL, *map(str, arguments)], capture_output=True, encoding="utf-8", timeout=600, **options
    )


def succeed(*arguments, **options):
    result = run(*arguments, **options)
    assert result.returncode == 0, result.stderr
    return result


def refuse(*arguments, **options):
    """The one error message of a command that must fail."""
    result = run(*arguments, **options)
    assert result.returncode != 0
    assert "Traceback" not in result.stderr, result.stderr
    assert result.stderr.count("Error") == 1, result.stderr
    return result.stderr[result.stderr.index("Error") :]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result
