"""One module per command, each a public function that returns a result."""
