"""The commands that every game shares, grouped by what they are for."""
