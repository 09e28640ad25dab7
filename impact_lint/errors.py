"""Failures that the user can act on. Each message names the cause and the remedy."""

from collections.abc import Iterable


class ImpactLintError(Exception):
    """The question could not be answered."""


class ConfigurationError(ImpactLintError):
    """A setting or a contract option is wrong."""


class GitError(ImpactLintError):
    """The repository cannot supply the revision that was asked for."""


class UnknownTargetError(ImpactLintError, LookupError):
    """A target names nothing in the project, or several things."""


def did_you_mean(word: str, choices: Iterable[str], most: int = 1) -> str:
    """A sentence to append to an error, or nothing when no choice is near."""
    from difflib import get_close_matches

    near = get_close_matches(word, list(choices), n=most)
    return f" Did you mean {' or '.join(map(repr, near))}?" if near else ""
