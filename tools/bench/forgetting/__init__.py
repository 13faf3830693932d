"""What a request to forget takes, when it is not in the words that were said."""
