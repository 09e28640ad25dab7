"""Naming revisions, and writing users' files."""

import pytest

from impact_lint.errors import GitError
from impact_lint.source.atomic import write_atomically
from impact_lint.source.revisions import latest_tag, merge_base, resolve_commit


def head(repo):
    return repo.git("rev-parse", "HEAD").strip()


def test_the_base_is_where_the_branch_left(repo):
    fork = head(repo.commit("fork"))
    repo.commit("later").git("checkout", "-q", "-b", "topic", fork)
    assert merge_base(str(repo.commit("work").root), "main") == fork


def test_the_latest_tag_is_the_nearest_version(repo):
    repo.commit("one").git("tag", "v1.9")
    repo.commit("two").git("tag", "-a", "-m", "release", "v1.10")
    release = head(repo)
    repo.commit("three").git("tag", "nightly")
    assert (latest_tag(str(repo.root)), merge_base(str(repo.root), "latest-tag")) == ("v1.10", release)


@pytest.mark.parametrize(
    ("ref", "message"),
    [("mian", "Did you mean 'main'"), ("--all", "no revision '--all'"), ("", "no revision"), ("latest-tag", "No tag")],
)
def test_an_unknown_revision_is_explained(repo, ref, message):
    with pytest.raises(GitError, match=message):
        resolve_commit(str(repo.commit().root), ref)


def test_no_repository_and_no_commits_are_told_apart(repo, tmp_path):
    with pytest.raises(GitError, match="needs a git repository"):
        merge_base(str(tmp_path), "main")
    with pytest.raises(GitError, match="no commits yet"):
        merge_base(str(repo.root), "main")


@pytest.mark.parametrize("ref", ["origin/old", "HEAD~1", "latest-tag"])
def test_a_shallow_clone_gets_the_remedy(repo, tmp_path, ref):
    repo.commit("one").git("branch", "old")
    repo.commit("two").commit("three")
    repo.git("clone", "-q", "--depth=1", "--no-single-branch", repo.root.as_uri(), str(tmp_path / "clone"))
    with pytest.raises(GitError, match="git fetch --unshallow"):
        merge_base(str(tmp_path / "clone"), ref)


def test_an_atomic_write_keeps_links_and_permissions(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(mode=0o600)
    link.symlink_to(real)
    write_atomically(link, b"new")
    assert (real.read_bytes(), real.stat().st_mode & 0o777, link.is_symlink()) == (b"new", 0o600, True)
    assert sorted(tmp_path.iterdir()) == [link, real]
