"""What the Random Hierarchy Model predicts, in closed form and exactly."""
