"""The route table: what frameworks register, joined into whole paths once every file is linked."""
