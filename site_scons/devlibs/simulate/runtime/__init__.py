"""What a GPU runtime does: lay out the arguments and variables, and dispatch the grid."""
