"""Rating of uploaded files in an isolated process."""
