"""Everything that touches LLVM: engines, tools, IR text and binary formats."""
