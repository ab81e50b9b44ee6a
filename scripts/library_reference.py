"""Generate docs/library.md from the `///` comments of the bundled library's headers.

python scripts/library_reference.py > docs/library.md
"""

import re
from collections.abc import Iterator
from pathlib import Path

LIBRARIES = Path(__file__).resolve().parents[1] / "libs"

INTRODUCTION = """\
# The bundled library

<!-- Generated from the headers by scripts/library_reference.py. Edit those, not this. -->

The bundled libraries serve AMD GPUs from gfx600 on and NVIDIA GPUs from sm_75 on. A build puts
their headers in `dist/include`. They need no other header and work in C, C++, HIP and OpenCL C.

This page describes `wave` and `workgroup`. [library-math.md](library-math.md) describes `math`.
[library-names.md](library-names.md) describes `cmath`, `builtins`, `ocml`, `ockl` and `nvmath`,
which give these libraries the names that compilers and vendors' headers call.

```c
#include <devlibs/math.h>
#include <devlibs/workgroup.h>

__attribute__((amdgpu_kernel)) void softmax(float *x) {
  float *mine = x + dl_global_id(0);
  float weight = dl_exp_f32(*mine - dl_workgroup_reduce_max_f32(*mine));
  *mine = weight / dl_workgroup_reduce_add_f32(weight);
}
```

[library-performance.md](library-performance.md) has instruction counts, measured errors and how
the library is tested."""

# A run of `///` lines, and the code that follows it up to the next blank line.
ENTRY = re.compile(r"((?:^///.*\n)+)((?:.+\n)*)", re.MULTILINE)
DECLARATION = re.compile(r"\bDL_API ([^;]+;)")


def section(name: str) -> Iterator[str]:
    """The Markdown blocks for one library: each entry's declarations, then its comment."""
    header = f"devlibs/{name}.h"
    yield f"## `{header}`"
    for comment, code in ENTRY.findall((LIBRARIES / name / "include" / header).read_text()):
        if declarations := DECLARATION.findall(code):
            yield "\n".join(["```c", *declarations, "```"]).replace("##", "")
        text = re.sub(r"^/// ?", "", comment, flags=re.MULTILINE)
        yield re.sub(r"^# ", "### ", text, flags=re.MULTILINE).strip()


def page() -> str:
    blocks = (block for name in ("wave", "workgroup") for block in section(name))
    return "\n\n".join([INTRODUCTION, *blocks])


if __name__ == "__main__":
    print(page())
