"""Rules: analysis in, findings with evidence out."""
