"""Spreads a large job over the cores. Workers are forked, so they start with everything that is in memory."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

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
    return max(min(cores, _MOST_WORKERS, most), 1) if hasattr(os, "fork") else 1


def _map(work: Callable[[Job], Result], jobs: Sequence[Job], workers: int) -> Iterator[Result]:
    if workers == 1:
        yield from map(work, jobs)
        return
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    # flake8's own workers are daemons, which may have no children. Ours end before this does, and its others wait.
    process = multiprocessing.current_process()
    was_daemon, process.daemon = process.daemon, False
    try:
        with ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _adopt, (work,)) as pool:
            yield from pool.map(_run, jobs)
    finally:
        process.daemon = was_daemon


def _adopt(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work


def _run(job: Any) -> Any:
    return _work(job)
