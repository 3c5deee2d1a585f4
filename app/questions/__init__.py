"""What an examinee sees of an item, and how the answer is scored."""
