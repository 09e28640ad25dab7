"""What a change means: which symbols differ between two states, and what that reaches."""
