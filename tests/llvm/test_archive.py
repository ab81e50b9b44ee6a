"""The archive format, against LLVM's and GNU's tools."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from devlibs import InputError
from devlibs.llvm import archive
from support import bitcode_of, run

names = st.from_regex(r"[a-z_][a-z0-9_.]{0,30}", fullmatch=True)


@given(st.dictionaries(names, st.binary(max_size=9), max_size=6))
def test_what_is_written_is_read_back(files):
    data = archive.write(
        [archive.NewMember(n, content, [f"{n}.a", f"{n}-b"]) for n, content in files.items()]
    )
    assert {name: data[start:end] for name, start, end in archive.members(data)} == files
    assert all(
        archive.member_at(data, at) in archive.members(data)
        for at in archive.offsets(data).values()
    )
    assert {symbol: member.name for symbol, member in archive.index(data).items()} == {
        f"{name}{end}": name for name in files for end in (".a", "-b")
    }


@pytest.mark.real_tools
@pytest.mark.parametrize("options", ["--format=gnu", "--format=bsd", "--format=darwin", "--thin"])
def test_archives_from_llvm_ar(tmp_path, options):
    files = {
        name: bitcode_of(f'@"{name}" = global i8 0') for name in ("a.bc", "a rather long name.bc")
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    run("llvm-ar-22", "rcs", options, "x.a", *files, cwd=tmp_path)
    data = (tmp_path / "x.a").read_bytes()
    if options == "--thin":
        with pytest.raises(InputError, match="thin archive"):
            archive.members(data)
    else:
        assert {
            name: data[start:end].rstrip(b"\n") for name, start, end in archive.members(data)
        } == files
