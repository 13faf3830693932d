"""Reading text: terms, dates, tokens, placeholders and quoting."""
