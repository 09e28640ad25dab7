"""From one file's facts to its edges."""
