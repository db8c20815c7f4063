import threading

import pytest

from wordwell.trainers.native.crew import Crew


@pytest.mark.parametrize("count", [1, 2, 5])
def test_each_task_runs_once_and_results_keep_their_order(count):
    done = []
    with Crew(count) as crew:
        assert list(crew.map(lambda n: done.append(n) or -n, iter(range(500)))) == [-n for n in range(500)]
        with pytest.raises(ZeroDivisionError):
            crew.run(lambda n: 1 / (n - 7), range(50))
    assert sorted(done) == list(range(500))


def test_the_caller_works_while_the_other_thread_is_busy():
    released = threading.Event()
    with Crew(2) as crew:
        crew.start(released.wait)
        workers = set(crew.map(lambda _: threading.current_thread(), range(20)))
        released.set()
    assert workers == {threading.current_thread()}
