"""What a run needs in order to be resumed."""
