"""The primer's comparisons. Each gives sorted lines, by the column that counts them."""


def import_differences(ours, grimps):
    """Modules are matched by their files, so that a wrong name does not also count as wrong imports."""
    names, our_names = grimps["modules"], ours["modules"]

    def imports(side):
        paths = side["imports"]
        return {f"{names[a]} -> {names[b]}" for a, b in paths if a in names and b in names and a != b}

    expected, found = imports(grimps), imports(ours)
    return {
        "Modules": sorted(names),
        "Missed modules": sorted(names.keys() - our_names.keys()),
        "Misnamed modules": sorted(
            f"{name} is called {our_names[path]}" for path, name in names.items() if our_names.get(path, name) != name
        ),
        "Imports": sorted(expected),
        "Missed imports": sorted(expected - found),
        "Extra imports": sorted(found - expected),
    }


def test_differences(ours, collected):
    """What the runner failed to import, or skipped whole, says nothing about our tests there."""
    unseen = tuple(f"{place}{separator}" for place in collected["unseen"] for separator in ("::", "/"))
    expected = set(collected["tests"])
    return {
        "Tests": sorted(expected),
        "Missed tests": sorted(expected - set(ours)),
        "Extra tests": sorted(test for test in set(ours) - expected if not test.startswith(unseen)),
        "Not collected": sorted(f"{place}: {reason}" for place, reason in collected["unseen"].items()),
    }


def answer_differences(earlier, later):
    changed = set(earlier) ^ set(later)
    gone = changed.intersection(earlier)
    return [f"{'-' if line in gone else '+'} {line}" for line in sorted(changed)]
