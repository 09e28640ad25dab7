"""Spreads a large job over the cores. Workers are forked, so they start with everything that is in memory."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

Result = TypeVar("Result")
FEWEST_FILES = 120
"""Below this, starting workers costs more than they save."""
_MOST_WORKERS = 8
_CHUNKS_PER_WORKER = 8
_job: Callable[[Sequence[str]], Any]


def map_chunks(job: Callable[[Sequence[str]], Result], paths: Sequence[str]) -> Iterator[Result]:
    """The job's results for consecutive parts of the list."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(cores, _MOST_WORKERS, 2 * len(paths) // FEWEST_FILES)
    if workers > 1 and hasattr(os, "fork"):
        import multiprocessing

        # A host's own pool worker may not have children.
        if not multiprocessing.current_process().daemon:
            return _in_workers(job, paths, workers)
    return iter([job(paths)] if paths else [])


def _in_workers(job: Callable[[Sequence[str]], Result], paths: Sequence[str], workers: int) -> Iterator[Result]:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    size = -(-len(paths) // (workers * _CHUNKS_PER_WORKER))
    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _adopt, (job,)) as pool:
        yield from pool.map(_run, [paths[start : start + size] for start in range(0, len(paths), size)])


def _adopt(job: Callable[[Sequence[str]], Any]) -> None:
    global _job
    _job = job


def _run(paths: Sequence[str]) -> Any:
    return _job(paths)
