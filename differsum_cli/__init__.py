"""The `differsum` command. It lives outside the `differsum` package, whose import waits for torch."""
