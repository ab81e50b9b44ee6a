import pytest

from support import Project

MODULE = """
declare i32 @llvm.amdgcn.permlanex16.i32(i32, i32, i32, i32, i1, i1)

define i32 @swap(i32 %x) {
  %y = call i32 @llvm.amdgcn.permlanex16.i32(i32 %x, i32 %x, i32 0, i32 0, i1 false, i1 false)
  ret i32 %y
}

define i32 @swap_twice(i32 %x) {
  %y = call i32 @swap(i32 %x)
  %z = call i32 @swap(i32 %y)
  ret i32 %z
}

define float @square(float %x) {
  %y = fmul float %x, %x
  ret float %y
}
"""


@pytest.fixture(scope="session")
def dist(tmp_path_factory):
    """gfx90a lacks `swap`, and so `swap_twice`."""
    project = Project(tmp_path_factory.mktemp("reported"))
    project.library({"lib.ll": MODULE})
    project.library(
        {"odd.ll": 'define void @"</script><b>\\1B[31m"() {\n  ret void\n}\n'}, name="odd"
    )
    project.build()
    return project.dist
