"""variants.yaml and library.yaml, as people write and miswrite them."""

import json

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from devlibs import ConfigError
from devlibs.config import project as projects
from devlibs.targets.presets import preset
from support import CHECKOUT, Project, devlibs

CLEAN = 'format: 1\ntargets:\n  "gfx90a:sramecc-:xnack+": [64]\n  gfx1100: [32]\n  gfx1101: [32]\n'


def load(project, text=None):
    if not (project.root / "libs").exists():
        project.library({"a.c": ""})
    return projects.load(project.write("variants.yaml", text or CLEAN))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        b"\xfe\xff" + CLEAN.encode("utf-16-be"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "  # é\n\n"),
        CLEAN.replace("\n", "\t\n"),
        CLEAN.replace("\n", "\t# A comment after a tab.\n"),
        "---\n" + CLEAN + "...\n",
        CLEAN.rstrip(),
        CLEAN.replace(" ", "\xa0"),
        CLEAN.replace("format: 1\n", ""),
        CLEAN.replace("format: 1", 'format: "1"'),
        CLEAN.replace("gfx1100: [32]", "gfx1100: &w [32]").replace("gfx1101: [32]", "gfx1101: *w"),
        "x-base: &base {gfx1100: 32}\n" + CLEAN.replace("gfx1100: [32]", "<<: *base"),
        CLEAN.replace("gfx1100", "GFX1100"),
        CLEAN.replace("[32]", "wave32"),
        CLEAN.replace("[32]", '["32"]'),
        CLEAN.replace("[32]", "\n    - 32"),
        CLEAN.replace("[64]", "all"),
        CLEAN.replace("sramecc-:xnack+", "xnack+:sramecc-"),
        CLEAN.replace('"', ""),
    ],
)
def test_every_way_to_write_it_means_the_same(project, text):
    assert load(project, text) == load(project)


@pytest.mark.parametrize(
    "text",
    [
        "sources: src/a.c\nflags: -DA -DB=1",
        "sources: [./src/a.c, 'src/*.c']\nflags: [-DA -DB=1]",
        "sources:\n- src\\a.c\nflags:\n- -DA\n- -DB=1\nneeds:\ninclude: []",
    ],
)
def test_ways_to_write_a_library(project, text):
    clean = load(project.library({"a.c": ""}, "flags: [-DA, -DB=1]"))
    project.write("libs/lib/library.yaml", text)
    assert load(project) == clean


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (CLEAN + "  gfx1100: [64]\n", 6, "gfx1100 is given twice; first at"),
        (CLEAN + "  GFX1100: [64]\n", 6, "given twice, in different spellings"),
        (CLEAN + "target: {}\n", 6, "unknown key target; did you mean targets"),
        (CLEAN + "\tgfx1102: [32]\n", 6, "does not allow a tab"),
        ("novelty: 1\nformat: 2\n", 2, "format 2 is newer"),
        (CLEAN + "  gfx906: [32]\n", 6, "gfx906 has no wave32 mode"),
        (CLEAN + "  gfx1199: [32]\n", 6, "unknown processor gfx1199"),
        (CLEAN + "  gfx1102:\n", 6, "give the wave sizes"),
        (CLEAN + "  gfx1102: [48]\n", 6, "not a wave size"),
        (CLEAN + '  "gfx942:xnack+": 64\n  "gfx942:sramecc+": 64\n', 3, "equally well"),
        (CLEAN + "controls:\n  __oclc_finite_ony_opt: 1\n", 7, "did you mean __oclc_finite_only_opt"),
        (CLEAN + "controls:\n  __oclc_ISA_version: 1\n", 7, "is set by each variant"),
        (CLEAN + "controls:\n  mine: {wave_32: 1}\n", 7, "did you mean wave32"),
        (CLEAN + "options:\n  finite_ony: true\n", 7, "did you mean finite_only"),
        (CLEAN + "options: {code_object_version: 7}\n", 6, "not between 4 and 6"),
        (CLEAN + "pipeline: {optimizer-last: 'gone.py:f'}\n", 6, "gone.py is not a file"),
        (CLEAN + "name: My Set\n", 6, "lower-case letters"),
        (CLEAN + "version: v1\n", 6, "a version such as"),
        ("format: 1\n", 1, "targets is missing"),
        ("targets: [gfx1100]\n", 1, "expected `key: value`"),
        ("# Nothing.\n", 1, "empty"),
        ("# caf\xe9\n".encode("latin-1"), 1, "not UTF-8"),
        ("targets: &t\n  <<: *t\n", 1, "into itself"),
    ],
)  # fmt: skip
def test_a_fault_in_the_matrix_gets_file_line_and_cause(project, text, line, cause):
    with pytest.raises(ConfigError, match=f"variants.yaml:{line}: .*{cause}"):
        load(project, text)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("file_flags: {'src/b*.c': -DX}", "matches no file"),
        ("include: missing", "missing is not a folder"),
        ("needs: lob", "no library lob; did you mean lib"),
        ("needs: lib", "cycle: lib -> lib"),
        ("flags: -mcpu=gfx1100", "chooses a target"),
        ("flags: {gfx11: --target=x86_64}", "chooses a target"),
        ("exclude: src/b.c", "matches no file"),
        ("needs: a/b/c", "expected LIBRARY or SET/LIBRARY"),
        ("headers: *.h", "needs quotes"),
        ("overrides: {rdna: src}", "rdna names no processor"),
    ],
)
def test_a_fault_in_a_library_gets_file_line_and_cause(project, settings, cause):
    with pytest.raises(ConfigError, match=f"library.yaml:2: .*{cause}"):
        load(project.library({"a.c": ""}, settings))


def test_a_pattern_that_matches_nothing(project):
    with pytest.raises(ConfigError, match=r"library.yaml:1: src/\*\*/\* matches no file"):
        load(project.library({}))


def test_a_cycle_of_needs(project):
    for name, other in ("ab", "bc", "ca"):
        project.library({"a.c": ""}, f"needs: {other}", name=name)
    with pytest.raises(ConfigError, match=r"library.yaml:2: .* cycle: (\w) -> \w -> \w -> \1"):
        load(project)


@given(st.data())
def test_damaged_yaml_is_read_or_refused(tmp_path_factory, data):
    text = (
        CLEAN
        + "controls: {a: {gfx11: 1}}\noptions: {unsafe_math: no}\nprocessors: {gfx1310: {like: gfx1201}}"
    )
    at = data.draw(st.integers(0, len(text)))
    scrap = data.draw(st.text("{}[]&*!|>'\"%:-?<#\n\t 0a\0é", max_size=4))
    project = Project(tmp_path_factory.getbasetemp() / "damaged-yaml")
    try:
        assert load(project, text[:at] + scrap + text[at + data.draw(st.integers(0, 3)) :]).variants
    except ConfigError as error:
        assert "variants.yaml:" in str(error)


def test_the_bundled_matrix_is_the_default_preset_and_two_for_nvidia():
    bundled = set(projects.load(CHECKOUT / "variants.yaml").variants)
    assert len(preset("default", 22)) == 64 and set(preset("default", 23)) < bundled
    assert {variant.cpu for variant in bundled - set(preset("default", 23))} == {"sm_80", "sm_90"}


@pytest.mark.parametrize(
    ("name", "pattern"), [("variants", "variants.yaml"), ("library", "libs/*/library.yaml")]
)
def test_the_published_schemas_are_current_and_agree_with_the_reader(name, pattern):
    schema = json.loads((CHECKOUT / f"docs/schemas/{name}.schema.json").read_text())
    assert schema == json.loads(devlibs("schema", name))
    validator = jsonschema.Draft202012Validator(schema)
    validator.check_schema(schema)
    for path in CHECKOUT.glob(pattern):
        validator.validate(document := yaml.safe_load(path.read_text()))
        assert not validator.is_valid(document | {"unknown": 1})
        assert not validator.is_valid(document | {"format": 2})
