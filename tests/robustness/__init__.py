"""Input that nobody planned for: mutated programs, odd syntax, and work past the limits."""
