"""The simulated GPU: lanes, memory, barriers, and the scheduler that runs steps on them."""
