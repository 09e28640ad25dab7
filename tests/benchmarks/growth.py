"""How time and memory grow with ten times the code, in the shapes that are hardest for a symbol graph.

    python tests/benchmarks/growth.py

Exits 1 while a ratio is over its target.
"""

import sys
import tempfile
from pathlib import Path

from timing import timed

SMALL, FACTOR, MOST = 300, 10, 12


def chain(number, size):
    """Each function returns what the one before it returns, so its type passes down the whole chain."""
    if not number:
        return "class Thing:\n    def run(self):\n        pass\n\ndef step():\n    return Thing()\n"
    earlier = f"m{number - 1}"
    return f"from shop import {earlier}\n\ndef step():\n    {earlier}.step().run()\n    return {earlier}.step()\n"


def cycle(number, size):
    following = f"m{(number + 1) % size}"
    return f"from shop import {following}\n\ndef step():\n    return {following}.step()\n"


def shared_name(number, size):
    if not number:
        return "class Base:\n    def run(self):\n        pass\n\ndef step(thing=None):\n    return thing.run()\n"
    return (
        "from shop.m0 import Base\n\n"
        f"class Thing{number}(Base):\n    def run(self):\n        return self.other.run()\n\n"
        f"def step():\n    return Thing{number}().run()\n"
    )


def measure(shape, size):
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        for folder in ("shop", "tests"):
            (root / folder).mkdir()
            (root / folder / "__init__.py").touch()
        (root / "pyproject.toml").write_text("[build-system]\n")
        for number in range(size):
            (root / f"shop/m{number}.py").write_text(shape(number, size))
            test = f"from shop.m{number} import step\n\ndef test_step():\n    step()\n"
            (root / f"tests/test_m{number}.py").write_text(test)
        return timed(root, "impact-lint blast shop/m0.py --depth all --format json", '"consumers"')


def main():
    worst = 0
    for shape in (chain, cycle, shared_name):
        small, large = measure(shape, SMALL), measure(shape, SMALL * FACTOR)
        seconds, memory = large.seconds / small.seconds, large.mib / small.mib
        print(f"{shape.__name__}: time x{seconds:.1f} ({large.seconds:.1f} s), memory x{memory:.1f} (target {MOST})")
        worst = max(worst, seconds, memory)
    return int(worst > MOST)


if __name__ == "__main__":
    sys.exit(main())
