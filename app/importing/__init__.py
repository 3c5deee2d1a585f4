"""Bringing an instrument in, with a preview before anything is stored."""
