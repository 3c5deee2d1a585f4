"""An assignment as its examinees meet it."""
