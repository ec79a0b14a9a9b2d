"""`ballast report`: a web page of figures and tables for any results."""
