"""What a string in the code may name: an attribute, a class or a file."""

from functools import lru_cache

from impact_lint.graph.nodes import Link, attribute_hub, file_hub, hub
from impact_lint.source.regex import regex
from impact_lint.syntax.records import HOLE

_FILE_NAME = regex(r"[^/]*[^/.]\.(?:[A-Za-z][A-Za-z0-9]{0,9}|\*)|\.[\w.-]+")
_LEAST_LETTERS_IN_PATTERN = 3
_LONGEST_ATTRIBUTE_PATH = 3


def class_hub(name: str) -> str:
    """Where a class meets the strings that name it, as in a lazy relation or a registry."""
    return hub("class", name)


def program_hub(name: str) -> str:
    """Where a command, a module for `python -m`, a script or a group of entry points meets the strings that name it."""
    return hub("program", name.rpartition("/")[2].replace("|", "_"))


def file_hubs(path: str) -> list[str]:
    """The hubs that code reaches when one of its strings names this file."""
    parts = path.replace("|", "_").split("/")
    return list(dict.fromkeys((file_hub(parts[-1]), file_hub("/".join(parts[-2:])))))


def is_telling(pattern: str) -> bool:
    """Whether the known ends of a name with holes say enough to match other names by."""
    return len(pattern.partition(HOLE)[0] + pattern.rpartition(HOLE)[2]) >= _LEAST_LETTERS_IN_PATTERN


@lru_cache(maxsize=100_000)
def hubs_named_by(text: str) -> list[tuple[str, int]]:
    """The hubs that a string leads to, each with its `Link` bits. The list is shared."""
    if text.isidentifier():
        return [(attribute_hub(text), Link.MAY_RUN), *_class_named(text)]
    found = []
    # `page.html#row` is a part of a template.
    folder, _, last = (text.partition("#")[0] or text).replace("\\", "/").rpartition("/")
    if _FILE_NAME.fullmatch(last) or (folder and last.isidentifier() and text[0] != "/" and "//" not in text):
        parent = folder.rpartition("/")[2].strip(".")
        name = f"{parent}/{last}" if parent else last
        if HOLE not in name or is_telling(name):
            found.append((file_hub(name), Link.MAY_RUN if name.startswith(f"{HOLE}.") else Link.RUNS))
    words = text.replace(":", ".").split(".")
    if (
        not folder
        and len(words) <= _LONGEST_ATTRIBUTE_PATH
        and all(word.replace(HOLE, "_").isidentifier() for word in words)
    ):
        for word in words:
            if HOLE not in word or (len(words) == 1 and is_telling(word) and "_" in word):
                found.append((attribute_hub(word), Link.MAY_RUN))
        found += _class_named(words[-1])
    return found


def _class_named(word: str) -> list[tuple[str, int]]:
    return [(class_hub(word), Link.MAY_RUN)] if word[0].isupper() and HOLE not in word and not word.isupper() else []
