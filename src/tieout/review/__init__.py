"""`tieout review`: a month in the browser. The workspace's files are its only state."""
