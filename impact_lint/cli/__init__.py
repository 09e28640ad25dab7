"""The `impact-lint` command. Each command is one module with `configure` and `run`."""
