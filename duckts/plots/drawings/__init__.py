"""What goes in one series' panel, for each kind of picture."""
