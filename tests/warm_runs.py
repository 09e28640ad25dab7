"""What the tests that compare a warm run with a cold one share."""

import os
import tempfile
from pathlib import Path

from impact_lint import Project
from impact_lint.analysis.dead import dead_code, dead_in_file
from impact_lint.analysis.testing import affected_tests
from impact_lint.analysis.testing import tested_among as reached_among


def answers(index):
    symbols = [node for path in index.layout.modules for node in index.symbols(path)]
    return {
        "searched": reached_among(index, symbols),
        "dead by file": [found for path in index.layout.source_files for found in dead_in_file(index, path)],
        "dead": dead_code(index).dead,
        "links": {path: (sorted(index.edges(path)), links) for path, links in index.all_links()},
        "users": {node: sorted(users) for node in index.numbering.all_names() if (users := index.users(node))},
        "answers": {
            node: sorted((index.numbering.names[target], link) for target, link in found)
            for number, node in enumerate(index.numbering.all_names())
            if (found := list(index.adjacency.answers(number)))
        },
        "tests": {node: affected_tests(index, [node]) for node in symbols},
        "tested": reached_among(index, symbols),
        "problems": (index.problems, index.unresolved, index.sought, index.path_edits),
    }


class Folder:
    """A project that goes from one state of its files to another, and keeps its cache."""

    def __init__(self, root):
        self.root = root
        self.files = {}
        root.mkdir(exist_ok=True)

    def become(self, files):
        for path in self.files.keys() - files.keys():
            (self.root / path).unlink()
            for folder in (self.root / parent for parent in Path(path).parents[:-1]):
                if not os.listdir(folder):
                    folder.rmdir()
        for path, text in files.items() - self.files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(text.encode())
        self.files = dict(files)
        return self

    def answers(self):
        return Project(self.root).ask(answers)

    def cold_answers(self):
        """Those of the same files with no cache."""
        with tempfile.TemporaryDirectory(dir=self.root.parent) as scratch:
            return Folder(Path(scratch, self.root.name)).become(self.files).answers()


def assert_same(warm, cold, earlier, files):
    """Names the files that changed, so that a failure can be cut down to a case."""
    paths = sorted({path for path, _ in earlier.items() ^ files.items()})
    edits = "".join(f"\n--- {path} was\n{earlier.get(path)}\n--- and is\n{files.get(path)}" for path in paths)
    for part in cold:
        assert warm[part] == cold[part], f"The warm run's {part!r} differ after{edits}"
