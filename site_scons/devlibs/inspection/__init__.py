"""Looking into finished code: ours (`verify`) and anyone's (`check`)."""
