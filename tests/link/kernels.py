"""Small kernels as IR text, and what a link makes of them."""

GFX1100 = '"target-cpu"="gfx1100"'


def kernel(body="", declarations="", attributes="", name="k"):
    return f"""
target triple = "amdgcn-amd-amdhsa"
{declarations}
define amdgpu_kernel void @{name}(ptr addrspace(1) %out, i32 %n) {attributes} {{
  {body}
  ret void
}}
"""


def storing(function, attributes="", more="", name="k"):
    """A kernel that stores what `int function(void)` returns."""
    body = f"%v = call i32 @{function}()\n  store i32 %v, ptr addrspace(1) %out"
    return kernel(body, f"declare i32 @{function}()\n{more}", attributes, name)


def ir(libs, source, **options):
    return libs.link(source, emit="ir", **options).decode()


def version_flag(version):
    return f'!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !"amdhsa_code_object_version", i32 {version}00}}'


SINE = kernel(
    "%x = sitofp i32 %n to float\n%y = call float @sine(float %x)\nstore float %y, ptr addrspace(1) %out",
    "declare float @sine(float)",
)
