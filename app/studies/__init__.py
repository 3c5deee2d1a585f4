"""Many tests at once: strategies compared on the same subjects, on as many cores or machines as there are."""

MAX_SUBJECTS = 1_000_000
