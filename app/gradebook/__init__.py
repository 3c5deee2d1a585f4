"""What a teacher sees of an assignment's grades and roster on their way to and from a platform."""
