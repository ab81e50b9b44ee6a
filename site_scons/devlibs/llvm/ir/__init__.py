"""All reading and editing of IR text. It expects text as LLVM prints it."""
