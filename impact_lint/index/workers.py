"""Spreads a large job over the cores. Workers are forked, so they start with everything that is in memory."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from impact_lint.errors import ImpactLintError
from impact_lint.source.memory import MORE_MEMORY

Job = TypeVar("Job")
Result = TypeVar("Result")
FEWEST_FILES = 120
"""Below this, starting workers costs more than they save."""
_MOST_WORKERS = 8
_CHUNKS_PER_WORKER = 16
_work: Callable[[Any], Any]


def map_chunks(work: Callable[[Sequence[str]], Result], paths: Sequence[str]) -> Iterator[Result]:
    """The results for consecutive parts of the list."""
    workers = _workers_for(2 * len(paths) // FEWEST_FILES)
    size = -(-len(paths) // (workers * _CHUNKS_PER_WORKER if workers > 1 else 1)) or 1
    return _map(work, [paths[start : start + size] for start in range(0, len(paths), size)], workers)


def map_jobs(work: Callable[[Job], Result], jobs: Sequence[Job], *, is_large: bool) -> Iterator[Result]:
    return _map(work, jobs, _workers_for(len(jobs) if is_large else 1))


def _workers_for(most: int) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MOST_WORKERS, most) if most > 1 and _can_fork() else 1


def _can_fork() -> bool:
    """macOS's system libraries can crash a forked child. Under `ulimit -v`, a pool hangs when a thread cannot start."""
    if sys.platform == "darwin" or not hasattr(os, "fork"):
        return False
    import resource

    return resource.getrlimit(resource.RLIMIT_AS)[0] == resource.RLIM_INFINITY


def _map(work: Callable[[Job], Result], jobs: Sequence[Job], workers: int) -> Iterator[Result]:
    if workers == 1:
        yield from map(work, jobs)
        return
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    # flake8's own workers are daemons, which may have no children. Ours end before this does, and its others wait.
    process = multiprocessing.current_process()
    was_daemon, process.daemon = process.daemon, False
    try:
        with ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _adopt, (work,)) as pool:
            yield from pool.map(_run, jobs)
    except BrokenExecutor as error:
        raise ImpactLintError(f"A worker process was killed, most likely for lack of memory. {MORE_MEMORY}") from error
    finally:
        process.daemon = was_daemon


def _adopt(work: Callable[[Any], Any]) -> None:
    from threading import Thread

    global _work
    _work = work
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A killed parent cannot stop its workers, which would wait for ever and hold its output open."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run(job: Any) -> Any:
    return _work(job)
