"""What a friend would have in mind unasked: a person's own notes, and the past that the two share."""
