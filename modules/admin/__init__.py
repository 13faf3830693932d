"""Operations and wording shared by commands, tools, the page and the command line."""
