"""Ask LLVM which AMD processors have each feature, and rewrite targets/feature_table.py.

    python scripts/processor_features.py PREFIX [NEW_FEATURE ...]

PREFIX is an LLVM that knows every processor in the table. No LLVM tool lists a processor's features
since clang 22, but the inliner puts a function into a caller only if the caller has all of them.
"""

import re
import sys
from collections.abc import Collection, Sequence
from pathlib import Path

from devlibs.llvm import workers
from devlibs.llvm.engine import Machine
from devlibs.llvm.toolchain import Toolchain
from devlibs.targets import AMDGPU, PROCESSORS, feature_table

AMD = [processor for processor in PROCESSORS.values() if processor.architecture is AMDGPU]
HEAD = '''"""Features, and the generations, families and processors that have them.

scripts/processor_features.py writes this file from LLVM's answers.
"""

# ruff: noqa: E501
FEATURES = {
'''


def features_it_has(cpu: str, asked: Sequence[str], toolchain: Toolchain) -> set[str]:
    """Runs in a worker."""
    calls = "".join(f"call void @f{n}()\n" for n in range(len(asked)))
    ir = f'target triple = "{AMDGPU.triple}"\n'
    ir += f'define void @caller() "target-cpu"="{cpu}" {{\n{calls}ret void }}\n'
    for n, feature in enumerate(asked):
        ir += f'define void @f{n}() "target-cpu"="{cpu}" "target-features"="+{feature}" {{\n'
        ir += "fence seq_cst\nret void }\n"
    code = toolchain.load(ir)
    code.run("inline", Machine(AMDGPU.triple, cpu))
    left = set(map(int, re.findall(r"call void @f(\d+)", code.text())))
    return {feature for n, feature in enumerate(asked) if n not in left}


def widest_groups(having: Collection[str]) -> str:
    """Name the processors by the widest groups that hold no others."""
    lacking = {group for p in AMD if p.name not in having for group in p.groups}
    groups = (next((g for g in p.groups if g not in lacking), None) for p in AMD)
    return " ".join(dict.fromkeys(filter(None, groups)))


def table_from(prefix: str, *new: str) -> str:
    toolchain, names = Toolchain(Path(prefix)), sorted({*feature_table.FEATURES, *new})
    cpus = [processor.name for processor in AMD]
    answers = workers.each(lambda cpu: workers.run(features_it_has, cpu, names, toolchain), cpus)
    rows = []
    for name in names:
        having = {cpu for cpu, has in zip(cpus, answers, strict=True) if name in has}
        rows.append(f'    "{name}": "{widest_groups(having)}",\n')
    return f"{HEAD}{''.join(rows)}}}\n"


if __name__ == "__main__":
    import processor_features  # A worker cannot import __main__.

    Path(feature_table.__file__).write_text(processor_features.table_from(*sys.argv[1:]))
