"""What every other service stands on: locks, stamps, short transactions, queued tasks and throttles."""
