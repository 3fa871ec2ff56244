"""A module for each piece of software. Each public function takes a Task and returns its Result."""
