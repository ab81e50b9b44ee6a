"""Headers that pass clang's math and sanitizer flags on where --hip-device-lib names the files."""

from collections.abc import Iterable

from devlibs.consumers import layout
from devlibs.llvm import workers
from devlibs.llvm.ir.module import Module
from devlibs.llvm.toolchain import Toolchain
from devlibs.targets.controls import OPTION_CONTROLS

_MACROS = {"finite_only": "__FINITE_MATH_ONLY__", "unsafe_math": "__FAST_MATH__"}


def _header(name: str, condition: str, lines: Iterable[str]) -> bytes:
    guard = name.upper().replace(".", "_")
    opening = (
        f"#if defined(__HIP_DEVICE_COMPILE__) && !defined({guard}){condition}\n#define {guard}"
    )
    return "\n".join([opening, "#pragma clang system_header", *lines, "#endif\n"]).encode()


def for_math() -> bytes:
    """The compile defines these controls itself, and the options file then yields to it.

    They are aliases because HIP lets the host change any variable with a name, which stops folding.
    """
    lines = [
        'static __attribute__((device)) const bool __devlibs_on __asm__("__devlibs_on") = true;'
    ]
    for option, macro in _MACROS.items():
        lines += [
            f"#if defined({macro}) && {macro}",
            'extern "C" __attribute__((device, alias("__devlibs_on"), visibility("hidden")))',
            "#ifdef __CLANG_RDC__\n__attribute__((weak))\n#endif",
            f"const bool {OPTION_CONTROLS[option]};\n#endif",
        ]
    return _header(layout.MATH_HEADER, "", lines)


def for_sanitizer(
    bitcode: bytes, exports: dict[str, str], toolchain: Toolchain
) -> dict[str, bytes]:
    """The runtime is linked before the pass that calls it, so the header asks for all of it."""
    names = [
        name for name, signature in exports.items() if "(" in signature and name.isidentifier()
    ]
    names = [name for name in names if not exports[name].startswith("addrspace")]
    lines = [f'__attribute__((device)) void __devlibs{name}() __asm__("{name}");' for name in names]
    lines.append("__attribute__((device, used)) static void (*const __devlibs_asan[])() = {")
    lines += [*(f"  __devlibs{name}," for name in names), "};"]
    return {
        layout.SANITIZER_HEADER: _header(
            layout.SANITIZER_HEADER, " && __has_feature(address_sanitizer)", lines
        ),
        layout.SANITIZER_BITCODE: workers.run(_only_if_needed, bitcode, toolchain),
    }


def _only_if_needed(bitcode: bytes, toolchain: Toolchain) -> bytes:
    """With llvm.compiler.used in it, every compile would get the whole runtime."""
    module = Module.parse(toolchain.load_input(bitcode).text())
    for name in module.kept():
        module.release(name)
    return toolchain.load(str(module)).bitcode()
