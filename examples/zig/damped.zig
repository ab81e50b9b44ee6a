//! Zig turns these builtins into LLVM intrinsics, which the GPU has no instructions for.

export fn damped(x: [*]addrspace(.global) f64) callconv(.kernel) void {
    const i = @workItemId(0);
    x[i] = @sin(x[i]) * @exp(x[i] / -128) + @log(x[i]);
}
