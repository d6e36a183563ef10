"""What brings a member back: viewings to rate, the week's news, and that news by email."""
