"""Who is in a class. It stands above `groups` and `assignments`, as seats and attempts must follow each change."""
