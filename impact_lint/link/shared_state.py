"""State that one test leaves for a later one: each needs the other to be run with it."""

from collections import defaultdict

from impact_lint.graph.nodes import FOREIGN_STATE, WRITERS, Link, is_hub, name_of, path_of
from impact_lint.link.linker import Linker


def link_shared_state(linker: Linker) -> None:
    test_files, writes = linker.layout.test_files, defaultdict[str, set[str]](set)
    for source, target, link, _ in linker.edges if linker.tests else ():
        is_state = link & Link.WRITES and target not in (WRITERS, FOREIGN_STATE)
        if is_state and (not link & Link.WEAK or path_of(target) in test_files):
            writes[source].add(target)
    if not writes:
        return
    tests, uses, functions = set(linker.tests), defaultdict[str, set[str]](set), {}
    for source, target, link, _ in linker.edges:
        if link & Link.FREE and source in tests:
            functions[source] = target
        elif link & Link.RUNS:
            uses[source].add(target)
    last_writers: dict[str, str] = {}
    for test in linker.tests:
        function = functions[test]
        code = [function, *(used for used in uses[function] if path_of(used) == linker.path and name_of(used))]
        used = uses[test].union(*(uses[node] for node in code))
        for earlier in sorted({last_writers[state] for state in used & last_writers.keys()}):
            linker.add(test, earlier, Link.MAY_RUN)
            linker.add(earlier, test, Link.MAY_RUN)
        for state in set[str]().union(*(writes[node] for node in code)):
            last_writers[state] = test
            # A helper module's state is there for the tests of other files too.
            if not is_hub(state) and path_of(state) != linker.path and path_of(state) in test_files:
                linker.add(state, function, Link.MAY_RUN)
