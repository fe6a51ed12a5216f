"""What a run needs in order to outlive its CI runner, and what CI has to tell a board."""
