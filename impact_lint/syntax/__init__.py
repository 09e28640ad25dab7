"""Plain records that describe one file and depend on no other."""
