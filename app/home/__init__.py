"""The first page: what each person has under way."""
