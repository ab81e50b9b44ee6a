"""Fat archives, through clang-linker-wrapper."""

import pytest

from consumers.stock import EXAMPLES, clang, clang_error, disassembly, embedded, target_of
from support import devlibs, refusal, run

real_tools = pytest.mark.real_tools
PROGRAM = ("-fopenmp", "--no-offloadlib", "-O2", EXAMPLES / "fat/count.c", "-o", "count")


@real_tools
def test_each_processor_gets_its_own_members(moved_rocm, tmp_path):
    devlibs("fat", "--dist", moved_rocm, "--out", tmp_path)
    archives = ("-L.", "-ldevlibs-wave64", "-ldevlibs-wave32", "-fuse-ld=lld")
    clang("--offload-arch=gfx942,gfx1151", *PROGRAM, *archives, cwd=tmp_path)
    for cpu, wave in (("gfx942", 64), ("gfx1151", 32)):
        code_object = embedded(tmp_path / "count", cpu)
        assert target_of(code_object) == (cpu, wave)
        assert "row_" in (code := disassembly(code_object)) and "s_swappc" not in code


@real_tools
def test_both_wave_sizes_of_one_processor_do_not_link(moved_rocm, tmp_path):
    for wave in (32, 64):
        devlibs("fat", "--dist", moved_rocm, "--out", tmp_path, "--target=gfx1100", "--wave", wave)
    archives = ("libdevlibs-wave64.a", "libdevlibs-wave32.a")
    said = clang_error("--offload-arch=gfx1100", *PROGRAM, *archives, cwd=tmp_path)
    assert "devlibs wave size" in said and "wave32" in said and "wave64" in said


@real_tools
def test_llvm_reads_the_target_ids_that_were_asked_for(pinned_dist, tmp_path):
    targets = "--target=gfx90a:xnack+,gfx950:xnack-,sm_80"
    devlibs("fat", "--dist", pinned_dist, "--out", tmp_path, targets)
    for wave, expected in ((64, {"gfx90a:xnack+", "gfx950:xnack-"}), (32, {"sm_80"})):
        listing = run("llvm-objdump-22", "--offloading", f"libdevlibs-wave{wave}.a", cwd=tmp_path)
        assert {x.split()[1] for x in listing.splitlines() if x.startswith("arch ")} == expected


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--target gfx90a,gfx90a:xnack+", "would take both"),
        ("--target gfx1030", "no wave32 variant serves gfx1030"),
        ("--target gfx90a --library lip", "did you mean lib?"),
    ],
)
def test_refusals(pinned_dist, tmp_path, arguments, cause):
    assert cause in refusal("fat", "--dist", pinned_dist, "--out", tmp_path, *arguments.split())
    assert not any(tmp_path.iterdir())


@real_tools
def test_the_other_wave_size_links_with_the_option_that_is_printed(moved_rocm, tmp_path):
    said = devlibs("fat", "--dist", moved_rocm, "--out", tmp_path, "--target=gfx1100", "--wave=64")
    needed = said.partition("link it with ")[2].split()
    target = ("--offload-arch=gfx1100", "-Xarch_device", "-mwavefrontsize64")
    clang(*target, *PROGRAM, "libdevlibs-wave64.a", *needed, cwd=tmp_path)
    assert target_of(embedded(tmp_path / "count", "gfx1100")) == ("gfx1100", 64)


def fat(dist, out, targets="gfx90a,gfx1100"):
    return "fat", "--dist", dist, "--out", out, "--target", targets


@pytest.mark.parametrize("content", [b"notes", b"!<arch>\n", b"!<arch>\ncut short"])
def test_a_file_that_is_not_ours_stays_and_nothing_is_written(pinned_dist, tmp_path, content):
    (theirs := tmp_path / "libdevlibs-wave64.a").write_bytes(content)
    assert f"{theirs} is in the way, and devlibs did not" in refusal(*fat(pinned_dist, tmp_path))
    assert list(tmp_path.iterdir()) == [theirs] and theirs.read_bytes() == content


@pytest.mark.parametrize("has_checksum", [True, False])
def test_our_own_archive_is_replaced_unless_it_has_been_changed(
    pinned_dist, tmp_path, has_checksum
):
    def written_for(target):
        devlibs(*fat(pinned_dist, tmp_path, target))
        if not has_checksum:
            (tmp_path / "libdevlibs-wave64.a.sha256").unlink()
        return path.read_bytes()

    path = tmp_path / "libdevlibs-wave64.a"
    first, data = written_for("gfx90a"), written_for("gfx942")
    assert b"gfx90a" in first and b"gfx942" in data
    data += f"{'mine.o/':48}{4:<10}`\nmine".encode()
    path.write_bytes(data)
    assert "is in the way" in refusal(*fat(pinned_dist, tmp_path)) and path.read_bytes() == data
