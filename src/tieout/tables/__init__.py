"""Files as people save them become typed rows that know their file and line."""
