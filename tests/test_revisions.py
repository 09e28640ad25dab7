"""Naming revisions, and writing users' files."""

import pytest
from sample_shop import SHOP, contract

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
    repo.write({"new.txt": ""}).commit("three").git("tag", "nightly")
    assert (latest_tag(str(repo.root)), merge_base(str(repo.root), "latest-tag")) == ("v1.10", release)


@pytest.fixture
def released(repo):
    """The project lies in `backend`, and its second release breaks the API of its first."""
    files = SHOP | {"setup.cfg": contract("public_api", base="latest-tag")}
    repo.write({f"backend/{name}": text for name, text in files.items()}).commit().git("tag", "v1.0")
    repo.write({"backend/shop/report.py": ""}).commit().git("tag", "-a", "-m", "release", "v1.1")
    return repo


def api_since_latest_tag(repo):
    answer = repo.json("api", "--base", "latest-tag", "--root", "backend")
    return answer["compared_with"].split()[0], len(answer["breaks"])


def test_a_release_is_compared_with_the_one_before(released):
    released.git("tag", "v1.1.0")
    released.git("tag", "-a", "-m", "candidate", "v1.1rc1")
    released.write({"backend/dist/shop.whl": "", "backend/build/lib/shop/core.py": ""})
    assert api_since_latest_tag(released) == ("v1.0", 1)
    assert "Rule BROKEN" in released.run("lint-imports", cwd=released.root / "backend").stdout
    assert released.json("diff", "--base", "latest-tag", "--root", "backend")["public_breaks"] == [
        "shop.report.summary"
    ]
    assert resolve_commit(str(released.root), "latest-tag") == head(released)


def test_changes_outside_the_project_do_not_make_it_differ(released):
    released.write({"web/app.py": "ONE = 1\n"}).commit().git("tag", "v1.2")
    assert api_since_latest_tag(released.write({"web/app.py": "ONE = 2\n"})) == ("v1.0", 1)


@pytest.mark.parametrize("path", ["backend/shop/report.py", "backend/shop/new.py"])
def test_work_after_a_release_is_compared_with_it(released, path):
    assert latest_tag(str(released.root / "backend"), has_unsaved_edits=True) == "v1.1"
    assert api_since_latest_tag(released.write({path: "ONE = 1\n"})) == ("v1.1", 0)
    assert api_since_latest_tag(released.commit()) == ("v1.1", 0)


def test_a_first_release_has_nothing_to_break_unless_the_clone_is_shallow(released, tmp_path):
    released.git("clone", "-q", "--depth=1", released.root.as_uri(), str(tmp_path / "clone"))
    done = released.run("impact-lint", "api", "--base", "latest-tag", cwd=tmp_path / "clone/backend")
    assert (done.returncode, "no earlier tag. Run `git fetch --unshallow" in done.stderr) == (2, True)
    released.git("tag", "-d", "v1.0")
    assert api_since_latest_tag(released) == ("v1.1", 0)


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


def test_a_buffer_after_a_release_is_compared_with_it(released):
    words = ("--enable-extensions=ILT", "--select=ILT104", "--stdin-display-name=shop/report.py", "-")
    assert "ILT104" in released.run("flake8", *words, stdin="", cwd=released.root / "backend").stdout
    assert released.run("flake8", *words, stdin="ONE = 1\n", cwd=released.root / "backend").stdout == ""
