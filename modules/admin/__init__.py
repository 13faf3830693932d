"""Operations shared by chat commands, model tools, the page and the command line."""
