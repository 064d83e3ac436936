"""What looks into every file of the plane: status, repair and purging."""
