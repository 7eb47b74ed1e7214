"""The grader builder: checks made and adjusted in plain words."""
