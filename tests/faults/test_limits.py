"""Input past a stated limit is refused quickly, in little memory."""

import resource

import pytest

from support import refusal

CAP = 2**30


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))


LIMITED = {"preexec_fn": capped, "timeout": 60}
LAUGHS = "x-0: &a0 {gfx1100: 32}\n" + "".join(
    f"x-{n + 1}: &a{n + 1} {{<<: [{', '.join([f'*a{n}'] * 9)}]}}\n" for n in range(20)
)
MANY = [f"gfx{number}" for number in range(2000, 2600)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# " + "x" * 2**20, "larger than the limit of 256 KiB"),
        (LAUGHS + "targets: *a20", "aliases expand past the limit of 100,000 values"),
        ("targets: " + "[" * 100_000, "nest too deeply"),
        (
            f"processors: {{{', '.join(f'{name}: {{like: gfx1201}}' for name in MANY)}}}\n"
            f"targets: {{{', '.join(f'{name}: all' for name in MANY)}}}",
            "has 1200 variants; it may have 1 to 1024",
        ),
    ],
    ids=["size", "aliases", "depth", "variants"],
)
def test_yaml(project, text, expected):
    project.library({"a.c": ""}).write("variants.yaml", text)
    assert expected in project.refusal(**LIMITED)


def test_bitcode(project, bundled_dist):
    huge = project.library({}).write("libs/lib/src/huge.bc", b"BC\xc0\xde")
    with huge.open("r+b") as file:
        file.truncate(64 * CAP)
    expected = "huge.bc is larger than the limit of 256 MiB"
    assert expected in project.refusal(**LIMITED)
    assert expected in refusal("check", huge, **LIMITED)
    assert expected in refusal(
        "link", huge, "--dist", bundled_dist, "-o", project.root / "k", **LIMITED
    )
