"""What a Task does outside its execution."""
