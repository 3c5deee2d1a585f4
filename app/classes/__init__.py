"""Looking after a class: changes to a group, which its assignments must follow."""
